"""Ensembles other than the forest. `docs/ensembles.md` describes them."""
