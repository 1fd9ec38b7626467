"""The scenes of the lesson, one module for each part."""
