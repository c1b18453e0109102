"""The `textmill` command, as the wheel installs it."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler would wait until the job is over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(sys.argv)
