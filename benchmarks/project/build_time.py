"""Times `hostcore cc -c` on a vector kernel and on a split one.

Usage: python benchmarks/project/build_time.py HOSTCORE [ANOTHER_HOSTCORE...]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CASES: dict[str, list[str | Path]] = {
    "vector, CPU-debug": [EXAMPLES / "cpu_debug/add_custom.cpp"],
    "vector, device": ["--acl", EXAMPLES / "cpu_debug/add_custom.cpp"],
    "split, device": ["--acl", EXAMPLES / "flash_attention/op_kernel/flash_attention.cpp"],
}
ROUNDS = 3


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str | Path]) -> tuple[float, float]:
    processor, wall = processor_seconds(), time.perf_counter()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return processor_seconds() - processor, time.perf_counter() - wall


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in CASES.items():
            for hostcore in sys.argv[1:]:
                command = [hostcore, "cc", "-c", *arguments, "-o", Path(folder) / "kernel.o"]
                processor, wall = min(measure(command) for _ in range(ROUNDS))
                print(f"{name:18} {processor:5.2f} s CPU {wall:5.2f} s wall  {hostcore}")


if __name__ == "__main__":
    main()
