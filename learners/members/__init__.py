"""Single models, which run alone or as the members of an ensemble."""
