"""The parts of the latency page."""
