"""What the job scripts run: `python -m rhosweep.jobs.slurm task|mpi|reduce SUBMISSION [TASK]`."""

import sys
from pathlib import Path

from rhosweep.errors import InputError
from rhosweep.jobs.slurm import in_job

if __name__ == "__main__":
    role, path, *task = sys.argv[1:]
    try:
        if role == "task":
            in_job.run_element(Path(path), int(*task))
        else:
            {"mpi": in_job.run_all_ranks, "reduce": in_job.reduce}[role](Path(path))
    except (InputError, OSError) as error:
        sys.exit(f"rhosweep: {error}")
