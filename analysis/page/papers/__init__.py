"""The tables and plots of each paper, for any sweep that has its learner or its stream."""
