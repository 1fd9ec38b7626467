"""The steps of a file, on the Data page."""
