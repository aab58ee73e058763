"""Other learners behind our interface: MOA's forest, and anything that looks like river."""
