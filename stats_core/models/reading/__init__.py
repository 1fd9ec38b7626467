"""Working out from a table's names and values what its columns are. `roles.py` puts the steps in order."""
