"""Breaks the example kernels one line at a time, and expects the checker to say so."""

import os
import re
import shutil
import subprocess

import pytest

# Each pattern's group is what a mutant changes; the replacement is for the mutant numbered {n}.
MUTATIONS = [
    (
        r"((?:AscendC::)?(?:PipeBarrier<\w+>|SyncAll|SetFlag<\w+>|WaitFlag<\w+>|Sync<[\w:]+>)\(\w*\));",
        "MUTANT({n}) ? void() : {code}",
    ),
    (r"(\w+\.(?:EnQue|FreeTensor)\(\w+\));", "MUTANT({n}) ? void() : void({code})"),
    (r"InitBuffer\(\w+, (?:2, )?(.*)\);", "({code}) - (MUTANT({n}) ? 32 : 0)"),
    (r"DataCopy\(.*, ([\w.* ]+)\);", "({code}) + (MUTANT({n}) ? 32 : 0)"),
]
SWITCH = """#include <cstdio>
#include <cstdlib>
inline const int chosen_mutant = std::atoi(std::getenv("MUTANT"));
inline bool reached[256];
inline bool MUTANT(int n) {
  if (!reached[n]) std::printf("reached %d\\n", n);
  reached[n] = true;
  return n == chosen_mutant;
}
"""
# The mutants that may be silent, by the text of their line.
EXCUSED = {
    "HardEvent::S_V": "the scalar unit has read its value before it issues anything further",
    "InitBuffer(wideBuffer": "rows of 1000 halves leave it a block to spare",
    "InitBuffer(workBuffer, tiling.tileLength": "how much ReduceSum needs is not documented",
    "PipeBarrier<PIPE_ALL>": "SyncAll or the kernel's end comes next",
    "PipeBarrier<PIPE_V>(); return largest": "the next row has barriers before it reuses these buffers",
}


def mutate(path, lines):
    original = path.read_text().splitlines()
    text = list(original)
    for index, line in enumerate(original):
        for pattern, replacement in MUTATIONS:
            if match := re.search(pattern, line):
                changed = replacement.format(n=len(lines), code=match[1])
                text[index] = line[: match.start(1)] + changed + line[match.end(1) :]
                # Barriers all look alike, so the next line tells them apart.
                after = " " + original[index + 1].strip() if "PipeBarrier" in line else ""
                lines.append(f"{path.name}:{index + 1}: {line.strip()}{after}")
    path.write_text("\n".join(text) + "\n")


@pytest.mark.slow
@pytest.mark.parametrize("example", ["softmax", "quantize", "sum_across_cores"])
def test_every_mutant_of_an_example_is_reported_or_excused(hostcore, tmp_path, example):
    lines = []
    for folder in ("common", example):
        shutil.copytree(hostcore.root / "examples" / folder, tmp_path / folder)
        for header in sorted((tmp_path / folder).glob("*.h")):
            mutate(header, lines)
    main = tmp_path / example / "main.cpp"
    main.write_text(SWITCH + main.read_text())
    hostcore.succeeds("cc", main, "-I", tmp_path, "-O0", "-o", tmp_path / "mutants")

    def run(mutant):
        env = os.environ | {
            "HOSTCORE_MODE": "check",
            "HOSTCORE_AUTO_SYNC": "0",
            "MUTANT": str(mutant),
        }
        return subprocess.run(
            tmp_path / "mutants", check=False, env=env, capture_output=True, text=True, timeout=120
        )

    original = run(-1)
    assert (original.returncode, re.findall("error:|warning:", original.stderr)) == (0, []), (
        original.stderr
    )
    # Each core has its own copy of a kernel's globals, so every core says what it reached.
    reached = sorted({int(n) for n in re.findall(r"reached (\d+)", original.stdout)})
    assert len(reached) >= 8
    silent = [
        lines[n] for n in reached if not re.search(r"(error|warning): .*\[[a-z-]+\]", run(n).stderr)
    ]
    assert [line for line in silent if not any(excuse in line for excuse in EXCUSED)] == []
