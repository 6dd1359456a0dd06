"""Runs the commands and the programs that the manual's pages show."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

DOCS = Path(__file__).resolve().parents[2] / "docs"
# test_tutorial.py runs the first. The second builds and installs hostcore, as .ci/packages does.
RUN_ELSEWHERE = {"tutorial", "linking"}
ON_THE_NPU = "# Run the operator on the NPU"

# What each page takes its reader to have, besides the examples and a few tensors.
SCALE_ADD = "cp -r examples/operator_project my_op"
AT_HAND = {
    "checker": f"{SCALE_ADD}; hostcore cc examples/cpu_debug/*.cpp -o my_test",
    "compare": "hostcore gen examples/add_rms_norm --shape 2,8 --shape 2,8 --shape 8 --dtype float"
    " --dir case; hostcore run examples/add_rms_norm --in case; cp -r case dump",
    "debugging": SCALE_ADD,
    "existing-projects": "cd examples/projects/direct_launch",
    "operators": f"{SCALE_ADD}; cp my_op/caller/main.cpp .",
    "testing": "cp -r examples/add_rms_norm my_op",
    "tuning": SCALE_ADD,
}


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.S)


def run(hostcore, command, folder):
    path = f"{hostcore.path.parent}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "HOSTCORE_PYTHON": sys.executable}
    result = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    "page", sorted({p.stem for p in DOCS.glob("*.md") if blocks(p.stem, "sh")} - RUN_ELSEWHERE)
)
def test_every_command_of_a_page_succeeds(hostcore, tmp_path, page):
    shutil.copytree(hostcore.root / "examples", tmp_path / "examples")
    for name in "xyab":
        np.save(tmp_path / name, np.ones((32, 32), np.float16))
    for block in blocks(page, "python"):
        if block.startswith("def reference"):
            (tmp_path / "reference.py").write_text("import numpy as np\n" + block)
    script = "".join(blocks(page, "sh"))
    script = script.replace(ON_THE_NPU, f"cp output/golden.bin output/output_z.bin {ON_THE_NPU}")
    run(hostcore, ["bash", "-exc", f"{AT_HAND.get(page, '')}\n{script}"], tmp_path)


@pytest.mark.parametrize("page", ["python", "pytorch"])
def test_the_program_of_a_page_runs(hostcore, page):
    run(hostcore, [sys.executable, "-c", "".join(blocks(page, "python"))], hostcore.root)
