"""Times `hostcore cc -c` on a vector kernel and on a split one: with an empty cache and a warm one.

Usage: python benchmarks/project/build_time.py HOSTCORE [ANOTHER_HOSTCORE...]
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CASES: dict[str, list[str | Path]] = {
    "vector, CPU-debug": [EXAMPLES / "cpu_debug/add_custom.cpp"],
    "vector, device": ["--acl", EXAMPLES / "cpu_debug/add_custom.cpp"],
    "split, device": ["--acl", EXAMPLES / "flash_attention/op_kernel/flash_attention.cpp"],
}
SAMPLES = 5


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(hostcore: str, arguments: list[str | Path], cache: str) -> float:
    command = [hostcore, "cc", "-c", *arguments, "-o", Path(cache) / "kernel.o"]
    before = processor_seconds()
    env = os.environ | {"HOSTCORE_CACHE": cache}
    subprocess.run(command, check=True, env=env, stderr=subprocess.DEVNULL)
    return processor_seconds() - before


def main() -> None:
    print(f"CPU seconds, the median of {SAMPLES}")
    for name, arguments in CASES.items():
        for hostcore in sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                caches = [tempfile.mkdtemp(dir=folder) for _ in range(SAMPLES)]
                empty = statistics.median(measure(hostcore, arguments, one) for one in caches)
                # The second build in a cache may precompile the headers.
                again = [measure(hostcore, arguments, caches[0]) for _ in range(SAMPLES + 1)]
            warm = statistics.median(again[1:])
            print(f"{name:18} empty cache {empty:5.2f}  warm cache {warm:5.2f}  {hostcore}")


if __name__ == "__main__":
    main()
