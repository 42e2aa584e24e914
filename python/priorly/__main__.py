"""The `priorly` command."""

import signal
import sys

from priorly import _native


def main() -> int:
    # The command has its own answers to Ctrl-C, and Python's would run only once it had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["priorly", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
