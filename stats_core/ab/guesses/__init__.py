"""What an experiment's table suggests for each role, from its names and its values."""
