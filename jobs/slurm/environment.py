"""The variables by which Slurm speaks to a job, and by which a shell overrules Slurm's commands."""

import os
import re

JOB_VARIABLES = ("SLURM_", "SLURMD_", "SRUN_", "SUBMITIT_", "PMI_", "PMIX_")
"""Prefixes of what a job must not pass on to one that it submits."""
CLUSTER_VARIABLES = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT")
"""The exceptions, which say where the cluster is."""

# A user's defaults for these commands could hide jobs, or ask questions.
_FILTERS = ("SQUEUE_", "SCANCEL_", "SINFO_", "SACCT_", "SCONTROL_")
# These would make sbatch block, or the reducer an array.
_NEVER_WANTED = ("SBATCH_WAIT", "SBATCH_ARRAY_INX")
# Any other option's variable is its own name after SBATCH_.
_VARIABLES_OF = {
    "clusters": ("SBATCH_CLUSTERS", "SLURM_CLUSTERS"),
    "mem": ("SBATCH_MEM_PER_NODE",),
    "time": ("SBATCH_TIMELIMIT",),
}


def own_job() -> str | None:
    """Not `SLURM_JOB_ID`, which in one element of an array stands for the whole array."""
    array, index = (os.environ.get(f"SLURM_ARRAY_{part}_ID") for part in ("JOB", "TASK"))
    return f"{array}_{index}" if array else os.environ.get("SLURM_JOB_ID")


def chosen_cluster() -> str | None:
    """The one that sbatch would submit to, where a site has several."""
    return next(filter(None, map(os.environ.get, _VARIABLES_OF["clusters"])), None)


def overruling(script: str) -> list[str]:
    r"""The variables that sbatch would let win over the directives of `script`.

    >>> overruling("#SBATCH --time=5\n#SBATCH --open-mode=append\n")
    ['SBATCH_ARRAY_INX', 'SBATCH_OPEN_MODE', 'SBATCH_TIMELIMIT', 'SBATCH_WAIT']
    """
    names = set(_NEVER_WANTED)
    for option in re.findall(r"^#SBATCH\s+--([a-z][a-z0-9-]*)", script, re.MULTILINE):
        names.update(_VARIABLES_OF.get(option, [f"SBATCH_{option.upper().replace('-', '_')}"]))
    return sorted(names)


def unwanted(script: str = "") -> list[str]:
    """Those of our variables that a command must not see, as it queues `script` or otherwise."""
    prefixes = (*_FILTERS, *(JOB_VARIABLES if own_job() else ()))
    named = overruling(script)
    return [
        name
        for name in os.environ
        if name in named or (name.startswith(prefixes) and name not in CLUSTER_VARIABLES)
    ]
