"""The `gaussmap` command."""

import sys

from gaussmap._native import command


def main() -> int:
    """Runs the command line of this process, and gives its exit status."""
    return command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
