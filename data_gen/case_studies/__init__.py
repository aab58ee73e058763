"""The case studies of AlQabbany and Azmi, Entropy 23(7), 2021, sections 5 to 7, as streams."""

STUDIES = ("amazon", "hotels", "tweets")
"""Each is a kind of stream and a built-in sweep."""
MADE_UP = "made-up-"
"""How the name of each sample starts."""
