"""Runs clang-tidy on every tracked C++ source, once each, with the flags of a finished build."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path.cwd()
GCC_ONLY = (
    "-mmemset-strategy",
    "--param",
    "-funswitch-loops",
    "-fsched",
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
    "toolkit/torch_npu/include",
)
TORCH = Path(sysconfig.get_path("purelib")) / "torch/include"
# For sources that only `hostcore cc` or a project's own scripts compile.
PLAIN = [
    "-std=c++20",
    "-I.",
    *(f"-I{ROOT / folder}" for folder in INCLUDES),
    *(f"-isystem{folder}" for folder in (TORCH, TORCH / "torch/csrc/api/include")),
    f"-isystem{sysconfig.get_path('include')}",
]
EXTRA_FLAGS = {
    "tests/python/small_floats.cpp": ["-D__CCE_AICORE__=310"],
    "examples/demo/no_observers.cpp": [f"-I{ROOT}/runtime"],
    "examples/projects/direct_launch/main.cpp": ["-DASCENDC_CPU_DEBUG"],
}
# Input for the tests, which is not C++ until hostcore has rewritten it or generated its headers.
FIXTURES = (
    "tests/cli/kernels/",
    "tests/cli/projects/",
    "tests/toolkit/npu/",
)
# PyTorch's headers are slow to read, so this folder is checked as it is built: in one piece.
BACKEND = "toolkit/torch_npu/backend/"
# Most of a file's time would go on these.
COMMON_HEADERS = "algorithm array chrono cmath filesystem functional map memory mutex optional"
COMMON_HEADERS += " random span sstream string vector fmt/format.h gtest/gtest.h"


def flags_by_source(folder: Path) -> dict[Path, list[str]]:
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        # clang cannot read g++'s precompiled headers.
        words = entry.get("arguments") or shlex.split(
            re.sub(r"-include \S+cmake_pch\.hxx", "", entry["command"])
        )
        end = words.index("-o" if "-o" in words else "-c")
        kept = [word for word in words[1:end] if not word.startswith(GCC_ONLY)]
        flags.setdefault(Path(entry["file"]).resolve(), kept)
    return flags


def flags_of_project(hostcore: Path, project: Path) -> dict[Path, list[str]]:
    subprocess.run([hostcore, "compile-commands", project], check=True, capture_output=True)
    return flags_by_source(project)


def precompile(flags: dict[Path, list[str]], scratch: Path) -> None:
    """Gives a precompiled header to each set of language flags that many sources share."""
    header = scratch / "common.h"
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    groups: dict[tuple[str, ...], list[Path]] = {}
    for source, words in flags.items():
        language = tuple(word for word in words if word.startswith(("-std", "-f", "-m", "-O")))
        groups.setdefault(language, []).append(source)
    for index, (language, sources) in enumerate(groups.items()):
        if len(sources) < 8:
            continue
        made = str(scratch / f"{index}.pch")
        options = [*language, "-DNDEBUG", "-fpch-instantiate-templates", "-w", "-x", "c++-header"]
        subprocess.run(["clang-22", *options, header, "-o", made], check=True)
        for source in sources:
            flags[source] += ["-include-pch", made]


def main(build: Path, listed: list[str], scratch: Path) -> int:
    flags = flags_by_source(build)
    precompile(flags, scratch)
    projects = {ROOT / name.split("/op_kernel/")[0] for name in listed if "/op_kernel/" in name}
    for project in projects:
        flags |= flags_of_project(build / "bin/hostcore", project)
    if backend := [name for name in listed if name.startswith(BACKEND)]:
        whole = scratch / "backend.cpp"
        whole.write_text("".join(f'#include "{ROOT / name}"\n' for name in backend))
        listed = [str(whole), *(name for name in listed if name not in backend)]

    def check(name: str) -> bool:
        source = ROOT / name
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", str(source), "--"]
        command += flags.get(source) or PLAIN + EXTRA_FLAGS.get(name, [])
        result = subprocess.run(
            command, cwd=source.parent, capture_output=True, text=True, check=False
        )
        if result.returncode != 0:
            print(f"{name}:\n{result.stdout}{result.stderr}", flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(check, listed))
    for project in projects:
        shutil.rmtree(project / ".hostcore")
        (project / "compile_commands.json").unlink()
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    tracked = subprocess.check_output(["git", "ls-files", "*.cpp"], text=True).split()
    chosen = sys.argv[2:] or [name for name in tracked if not name.startswith(FIXTURES)]
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]).resolve(), chosen, Path(folder)))
