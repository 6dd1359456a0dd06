"""What only `hostcore cc` gives a kernel for the 950."""

import os
import platform
import re
import shutil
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


def test_an_operator_gives_small_floats_through_aclnn(hostcore, tmp_path):
    project, out = KERNELS.with_name("projects") / "quantise", tmp_path / "out"
    hostcore.succeeds("build", project, "--chip", "950", "-o", out)
    flags = [f"-I{out}/include", f"-L{out}/lib", "-lcust_opapi", f"-Wl,-rpath,{out}/lib"]
    hostcore.succeeds("cc", "--chip", "950", project / "caller.cpp", "-o", tmp_path / "t", *flags)
    env = os.environ | {"HOSTCORE_CHIP": "950"}
    assert subprocess.check_output(tmp_path / "t", env=env, text=True).split() == ["40", "10"]


@pytest.mark.skipif(
    platform.machine() != "x86_64"
    or not shutil.which("qemu-x86_64")
    or "avx2" not in Path("/proc/cpuinfo").read_text(),
    reason="needs AVX2, and qemu to take it away",
)
@pytest.mark.parametrize("isa", ["avx2", "sse2"])
def test_a_program_runs_on_an_older_processor_or_says_why_not(hostcore, tmp_path, isa):
    program = tmp_path / "t"
    build = ["cc", "--chip", "950", "--acl", KERNELS / "arch35_habits.cpp", "-o", program]
    hostcore.succeeds(*build, env={"HOSTCORE_ISA": isa})
    command = ["qemu-x86_64", "-cpu", "Nehalem", program]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, "AVX2" in run.stderr) == ((2, True) if isa == "avx2" else (0, False))
