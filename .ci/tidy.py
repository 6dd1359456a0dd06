"""Runs clang-tidy on every tracked C++ source, once each, with the flags of a configured build."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY = (
    "-mmemset-strategy",
    "--param",
    "-fno-gnu-unique",
    "-Wno-maybe-uninitialized",
    "-Werror",
)
INCLUDES = (
    "tiling/include",
    "runtime/include",
    "runtime/include/ascendc",
    "kernels/include",
    "kernels",
)


def flags_by_source(build: Path) -> dict[Path, list[str]]:
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        kept = [word for word in words[1 : words.index("-o")] if not word.startswith(GCC_ONLY)]
        flags.setdefault(Path(entry["file"]).resolve(), kept)
    return flags


def main() -> int:
    root = Path.cwd()
    known = flags_by_source(Path(sys.argv[1]))
    # For sources that only `hostcore cc` or an operator project's build compiles.
    other = ["-std=c++20", *(f"-I{root / folder}" for folder in INCLUDES)]
    listed = subprocess.check_output(["git", "ls-files", "*.cpp"], text=True).split()

    def check(name: str) -> bool:
        source = root / name
        own = source.with_name("compile_flags.txt")
        flags = known.get(source) or other + (own.read_text().split() if own.exists() else [])
        command = ["clang-tidy", "--quiet", str(source), "--", *flags]
        result = subprocess.run(
            command, cwd=source.parent, capture_output=True, text=True, check=False
        )
        if result.returncode != 0:
            print(f"{name}:\n{result.stdout}{result.stderr}", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(check, sys.argv[2:] or listed))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
