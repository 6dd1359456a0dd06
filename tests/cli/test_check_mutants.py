"""Breaks the example kernels one line at a time, and expects the checker to say so."""

import os
import re
import shutil
import subprocess

import pytest

SYNC = (
    r"((?:AscendC::)?(?:PipeBarrier<\w+>|SyncAll|SetFlag<\w+>|WaitFlag<\w+>|Sync<[\w:]+>)\(\w*\));"
)
LENGTH = r"(?:DataCopy|Load|Store|Abs|Adds|Muls?|Exp|Cast|Reduce\w+|Gelu<.*>)\(.*, ([^,]+)\);"
OFFSET = r"\b(?:\w+Gm|from|to|[qxy]|tile|wideX)\[([^]]+)\]"
# Each pattern's group is what a mutant changes; the replacement is for the mutant numbered {n}.
MUTATIONS = [
    ("no sync", SYNC, "MUTANT({n}) ? void() : {code}"),
    (
        "no queue call",
        r"(\w+\.(?:EnQue|FreeTensor)\(\w+\));",
        "MUTANT({n}) ? void() : void({code})",
    ),
    ("smaller", r"InitBuffer\(\w+, (?:2, )?(.*)\);", "({code}) - (MUTANT({n}) ? 32 : 0)"),
    ("longer", LENGTH, "{code} + 32 * MUTANT({n})"),
    ("shorter", LENGTH, "{code} - 32 * MUTANT({n})"),
    ("later", OFFSET, "{code} + 32 * MUTANT({n})"),
    ("earlier", OFFSET, "{code} - 32 * MUTANT({n})"),
]
SWITCH = """#include <cstdio>
#include <cstdlib>
inline const int chosen_mutant = std::atoi(std::getenv("MUTANT"));
inline bool reached[512];
inline bool MUTANT(int n) {
  if (!reached[n]) std::printf("reached %d\\n", n);
  reached[n] = true;
  return n == chosen_mutant;
}
"""
# A mutant may be silent if it changes neither the output nor an order that matters, or if it is a
# sound kernel for another formula. These are known by their kind and the text of their line.
EXCUSED = {
    r"no sync.*HardEvent::S_V": "the scalar unit has read its value before it issues anything further",
    r"no sync.*PipeBarrier<PIPE_ALL>": "SyncAll or the kernel's end comes next",
    r"no sync.*PipeBarrier<PIPE_V>\(\); return largest": "the next row has barriers of its own",
    r"no sync.*gelu.*PIPE_V>\(\); yQueue.EnQue": "EnQue orders all that uses the result",
    r"shorter.*Muls\(row, values,": "the rest of the row holds an earlier result",
    r"shorter.*Reduce": "it reduces fewer elements, all of them defined",
    r"shorter.*\(row, row,": "it works in place, and leaves the rest as it was",
}


def mutate(path, lines):
    original = path.read_text().splitlines()
    text = list(original)
    for index, line in enumerate(original):
        # Barriers all look alike, so the next line tells them apart.
        after = " " + original[index + 1].strip() if "PipeBarrier" in line else ""
        for kind, pattern, replacement in MUTATIONS:
            if match := re.search(pattern, text[index]):
                changed = replacement.format(n=len(lines), code=match[1])
                text[index] = text[index][: match.start(1)] + changed + text[index][match.end(1) :]
                lines.append(f"{kind}: {path.name}:{index + 1}: {line.strip()}{after}")
    path.write_text("\n".join(text) + "\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    "example", ["gelu", "quantize", "rms_norm", "row_gather", "softmax", "sum_across_cores"]
)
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
    missed = []
    for n in reached:
        mutant = run(n)
        is_reported = re.search(r"(error|warning): .*\[[a-z-]+\]", mutant.stderr)
        matters = mutant.returncode != 0 or lines[n].startswith("no ")
        if matters and not is_reported:
            missed.append(lines[n])
    print(f"{example}: {len(reached)} mutants, {len(missed)} unreported", *missed, sep="\n")
    assert [line for line in missed if not any(re.match(rule, line) for rule in EXCUSED)] == []
