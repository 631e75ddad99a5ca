"""`python -m kmpsvm_cli`."""

from .commands import main

if __name__ == "__main__":
    main(prog_name="kmpsvm")
