"""Builds bindings as their projects would, and runs tests for torch_npu under `hostcore exec`.

Needs PyTorch, and a build with the Python module.
"""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

NPU = Path(__file__).parents[1] / "toolkit" / "npu"
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest"]


def test_the_device(hostcore):
    hostcore.succeeds("exec", "--", *PYTEST, NPU / "device_checks.py")


def test_bindings_that_launch_kernels(hostcore, tmp_path):
    pytorch = Path(importlib.util.find_spec("torch").origin).parent
    npu = Path(hostcore.succeeds("toolkit").strip()) / "python/site-packages/torch_npu"
    for command in (
        ["cmake", NPU / "launch", "-GNinja", f"-DPYTHON={sys.executable}"],
        ["ninja"],
        [
            *shlex.split("bisheng -x asc --npu-arch=dav-2201 -shared -fPIC -std=c++17 -O0"),
            *(f"-I{pytorch}/include", f"-I{npu}/include", f"-L{pytorch}/lib", f"-L{npu}/lib"),
            *("-ltorch_npu", "-ltorch_cpu", "-lc10", NPU / "negate.asc", "-o", "libnegate.so"),
        ],
        [*PYTEST, NPU / "binding_checks.py"],
    ):
        hostcore.succeeds("exec", "--", *command, cwd=tmp_path)

    overrun = "import torch, torch_npu, styles; styles.scale_by(torch.ones(8).npu(), 1, 128)"
    done = hostcore("exec", "--mode", "exact", "--", sys.executable, "-c", overrun, cwd=tmp_path)
    assert done.returncode == 1 and "[gm-bounds]" in done.stderr


def test_the_transformer_block_both_ways(hostcore, tmp_path):
    example = shutil.copytree(hostcore.root / "examples/transformer_block", tmp_path / "block")
    paths = [hostcore.path.parent, Path(sys.executable).parent, os.environ["PATH"]]
    variables = {"PATH": ":".join(map(str, paths)), "PYTHONPATH": str(hostcore.build / "python")}
    done = subprocess.run(
        [example / "run.sh"], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stderr.count("\nOK") == 2, done.stdout + done.stderr
