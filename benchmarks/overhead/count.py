"""Counts the machine instructions that each kind of API call costs, with callgrind."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# How many calls one turn of each loop in calls.cpp makes.
CALLS = {"queue": 4, "tile": 3, "add": 1, "add-slice": 1, "add-repeat": 1, "get-value": 1}
# The work itself is no overhead.
WORK = re.compile("run_lanes|run_strides|memcpy")


def overhead(program: Path, mode: str, kind: str, times: int) -> int:
    with tempfile.NamedTemporaryFile() as profile:
        command = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profile.name}"]
        environment = os.environ | {"HOSTCORE_MODE": mode}
        subprocess.run([*command, program, kind, str(times)], env=environment, check=True)
        listing = subprocess.check_output(
            ["callgrind_annotate", "--threshold=100", profile.name], text=True
        )
    total = 0
    for count, name in re.findall(r"^ *([\d,]+) \(.*?%\) +(.*)$", listing, re.MULTILINE):
        weight = 1 if "PROGRAM TOTALS" in name else -1 if WORK.search(name) else 0
        total += weight * int(count.replace(",", ""))
    return total


def main() -> None:
    program = Path(sys.argv[1] if len(sys.argv) > 1 else "build/release") / "bin" / "bench_overhead"
    for kind, calls in CALLS.items():
        for mode in ("exact", "fast"):
            extra = overhead(program, mode, kind, 11000) - overhead(program, mode, kind, 1000)
            print(f"{kind:<11}{mode:<6}{extra / 10000 / calls:6.0f}")


if __name__ == "__main__":
    main()
