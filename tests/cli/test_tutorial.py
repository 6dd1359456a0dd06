"""Runs the commands of docs/tutorial.md."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def day(hostcore, tmp_path_factory):
    """The folder that the tutorial leaves, and all that its commands printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    blocks = re.findall(r"```sh\n(.*?)```", (hostcore.root / "docs/tutorial.md").read_text(), re.S)
    result = subprocess.run(
        [
            "bash",
            "-exc",
            "".join(block for block in blocks if shutil.which("gdb") or "gdb" not in block),
        ],
        cwd=folder,
        env=os.environ
        | {
            "PATH": f"{hostcore.path.parent}:{os.environ['PATH']}",
            "EXAMPLE": str(hostcore.root / "examples/add_rms_norm"),
            "HOSTCORE_PYTHON": sys.executable,
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout
    return folder, result.stdout


def test_every_command_does_what_the_page_says(day):
    folder, printed = day
    for promise in [
        "gamma (N)",
        "every compiled line of the kernel ran",
        "[pipe-race]",
        "3 of 3 files match",
    ]:
        assert promise in printed, printed
    assert re.search(r"tiling keys that ran: 1 \(\d+ cases\), 2 \(\d+ cases\)", printed)
    assert 'failures="0"' in (folder / "report.xml").read_text()
    assert "$1 = LocalTensor<float>" in printed or not shutil.which("gdb")


@pytest.mark.skipif(not shutil.which("clangd"), reason="needs clangd")
def test_clangd_finds_no_error_in_the_host_file_or_the_kernel(day):
    entries = json.loads((day[0] / "add_rms_norm/compile_commands.json").read_text())
    assert {Path(entry["file"]).parent.name for entry in entries} == {"op_host", "op_kernel"}
    for entry in entries:
        command = ["clangd", f"--check={entry['file']}", "--check-lines=1", "--log=error"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
