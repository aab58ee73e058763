"""Templates of sbatch scripts, and site profiles."""
