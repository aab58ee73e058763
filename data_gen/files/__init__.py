"""Data files as streams. A format gives a `Table`; all that follows is shared by the formats."""
