"""Times `hostcore compare` on two large files beside `cmp`, and measures its peak memory.

cmp stops at the first difference, so every row is set against cmp on identical files.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PIECE_BYTES = 1 << 20


def write_repeated(path: Path, piece: bytes, mib: int) -> None:
    with path.open("wb") as file:
        for _ in range(mib):
            file.write(piece)
        file.flush()
        os.fsync(file.fileno())


def measure(command: list[str], status: int, repeats: int) -> tuple[float, float]:
    """The best time in seconds, and the peak resident memory in MiB."""
    seconds, peaks = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, outcome, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(outcome)
        if process.returncode != status:
            sys.exit(f"{' '.join(command)} gave status {process.returncode}, not {status}")
        peaks.append(usage.ru_maxrss / 1024)
    return min(seconds), max(peaks)


def make_piece() -> bytearray:
    """Random bytes that are finite and normal both as float16 and as float32."""
    piece = bytearray(os.urandom(PIECE_BYTES))
    piece[1::2] = bytes(byte & 0x87 | 0x40 for byte in piece[1::2])
    return piece


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hostcore", help="the command, such as build/release/bin/hostcore")
    parser.add_argument("--mib", type=int, default=2048, help="the size of each file")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--dir", help="where to put the files for the time being")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=arguments.dir) as folder:
        actual, expected = Path(folder, "actual.bin"), Path(folder, "expected.bin")
        piece = make_piece()
        write_repeated(expected, bytes(piece), arguments.mib)
        write_repeated(actual, bytes(piece), arguments.mib)
        peer, _ = measure(["cmp", str(actual), str(expected)], 0, arguments.repeats)
        print(f"{'cmp, identical':48}{peer:6.2f} s")

        def row(name: str, options: str, status: int) -> None:
            command = [arguments.hostcore, "compare", str(actual), str(expected), *options.split()]
            seconds, peak = measure(command, status, arguments.repeats)
            print(
                f"{name + ': ' + options:48}{seconds:6.2f} s {peer / seconds:6.2f}x cmp {peak:5.0f} MiB"
            )

        row("identical", "--dtype float32", 0)
        for dtype, size in (("float32", 4), ("float16", 2)):
            flipped = piece.copy()
            flipped[::size] = bytes(byte ^ 1 for byte in piece[::size])
            write_repeated(actual, bytes(flipped), arguments.mib)
            row("last bit", f"--dtype {dtype}", 1)
            row("last bit", f"--dtype {dtype} --rtol 2e-3", 0)


if __name__ == "__main__":
    main()
