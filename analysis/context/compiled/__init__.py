"""The loops of the knowledge tree, in a package of their own since its sources name their cache."""
