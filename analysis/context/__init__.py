"""Contextual analysis (Abdul Aziz and Starkey, IEEE Access 8, 2020): comparing texts by words."""
