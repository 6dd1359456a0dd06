"""The hostcore command, which the package carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    command = str(Path(__file__).parent / "bin" / "hostcore")
    # Python ignores it, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # A reference function runs in the Python that the package is installed in.
    os.environ.setdefault("HOSTCORE_PYTHON", sys.executable)
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
