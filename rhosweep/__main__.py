"""`python -m rhosweep`."""

from rhosweep.cli import main

if __name__ == "__main__":
    main()
