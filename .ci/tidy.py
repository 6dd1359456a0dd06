"""Runs clang-tidy on every tracked C++ source, once each, with the flags of a configured build."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY = (
    "-mmemset-strategy",
    "--param",
    "-funswitch-loops",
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

# What an operator project's build would put in front of its kernel, by folder.
PRELUDES = {
    "examples/builtin_operators/op_kernel": """
        #define HOSTCORE_TILING_STRUCT optiling::ElementwiseTilingData
        #include "../op_host/elementwise_tiling.h"
        #include "ceil/ceil_kernel.h"
        #define DTYPE_X float
        #define ceil ceil_entry
    """,
    "examples/operator_project/op_kernel": """
        #include "../op_host/scale_add_tiling.h"
        using optiling::ScaleAddTilingData;
        #define DTYPE_X float
    """,
}
# Input for the tests, which is not C++ until hostcore has rewritten it or generated its headers.
FIXTURES = ("tests/cli/kernels/", "tests/cli/projects/")


def flags_by_source(build: Path) -> dict[Path, list[str]]:
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # clang cannot read g++'s precompiled headers, and every source has to do without them.
        words = shlex.split(re.sub(r"-include \S+cmake_pch\.hxx", "", entry["command"]))
        kept = [word for word in words[1 : words.index("-o")] if not word.startswith(GCC_ONLY)]
        flags.setdefault(Path(entry["file"]).resolve(), kept)
    return flags


def main() -> int:
    root = Path.cwd()
    known = flags_by_source(Path(sys.argv[1]))
    # For sources that only `hostcore cc` or an operator project's build compiles.
    other = ["-std=c++20", *(f"-I{root / folder}" for folder in INCLUDES)]
    listed = subprocess.check_output(["git", "ls-files", "*.cpp"], text=True).split()
    listed = [name for name in listed if not name.startswith(FIXTURES)]

    def check(name: str) -> bool:
        source = root / name
        with tempfile.NamedTemporaryFile("w", suffix=".h") as prelude:
            print(PRELUDES.get(str(Path(name).parent), ""), file=prelude, flush=True)
            flags = known.get(source) or [*other, "-I.", "-include", prelude.name]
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
