"""Learners behind one interface: the compiled forest and its peers."""
