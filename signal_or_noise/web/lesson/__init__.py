"""The lesson on screen, and the room that follows it."""
