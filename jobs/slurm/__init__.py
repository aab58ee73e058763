"""The Slurm back ends. `docs/cluster.md` describes them."""
