"""The `rpento` command."""

import signal
import sys

from ._native import command


def main() -> int:
    # The command answers Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["rpento", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
