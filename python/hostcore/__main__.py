"""The hostcore command, which the package carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    command = str(Path(__file__).parent / "bin" / "hostcore")
    # Python ignores it, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
