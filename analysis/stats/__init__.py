"""What the runs show, and how sure that is."""
