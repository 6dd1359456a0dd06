"""What only `hostcore cc` gives a kernel for the 950."""

import os
import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

KERNELS = Path(__file__).with_name("kernels")


def findings(*command):
    env = os.environ | {"HOSTCORE_MODE": "check"}
    run = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    return re.findall(r"(error|warning): .*\[([a-z-]+)\]", run.stderr)


def test_registers_in_this_processors_vectors_give_the_bits_of_the_library(hostcore, tmp_path):
    source = KERNELS / "register_shortcuts.cpp"
    hostcore.succeeds("cc", "--chip", "950", "--compiler", "clang++", source, "-o", tmp_path / "t")
    subprocess.run([tmp_path / "t"], check=True)


def test_production_habits_run_and_their_bounds_are_checked(hostcore, tmp_path):
    program = tmp_path / "t"
    hostcore.succeeds("cc", "--chip", "950", "--acl", KERNELS / "arch35_habits.cpp", "-o", program)
    subprocess.run([program], check=True)
    assert findings(program) == []
    assert findings(program, "1") == [("warning", "parameter-range")]
    assert findings(program, "2")[:1] == [("error", "local-bounds")]
