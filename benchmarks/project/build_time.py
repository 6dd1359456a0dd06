"""Times `hostcore cc -c` on a vector kernel and on a split one: with an empty cache, and at best.

Usage: python benchmarks/project/build_time.py HOSTCORE [ANOTHER_HOSTCORE...]
"""

import os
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
ROUNDS = 4  # the second precompiles the headers


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str | Path], cache: str) -> tuple[float, float]:
    processor, wall = processor_seconds(), time.perf_counter()
    env = os.environ | {"HOSTCORE_CACHE": cache}
    subprocess.run(command, check=True, env=env, stderr=subprocess.DEVNULL)
    return processor_seconds() - processor, time.perf_counter() - wall


def main() -> None:
    for name, arguments in CASES.items():
        for hostcore in sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                command = [hostcore, "cc", "-c", *arguments, "-o", Path(folder) / "kernel.o"]
                rounds = [measure(command, folder) for _ in range(ROUNDS)]
            processor, wall = min(rounds)
            print(
                f"{name:18} first {rounds[0][0]:5.2f} s CPU, "
                f"best {processor:5.2f} s CPU {wall:5.2f} s wall  {hostcore}"
            )


if __name__ == "__main__":
    main()
