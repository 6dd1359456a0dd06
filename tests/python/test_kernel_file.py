"""Needs only NumPy, so that it can also try a clean installation."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hostcore

SOURCE = Path(__file__).with_name("scale.cpp")
X = np.arange(128, dtype=np.float32)


@pytest.fixture(scope="module")
def scale():
    return hostcore.load(SOURCE)


def test_a_users_kernel_writes_into_its_array(scale):
    y = np.zeros_like(X)
    scale(X, y, 2.5, np.uint32(64), block_dim=2)
    assert (y == X * 2.5).all()


def test_a_fault_is_an_exception_with_the_kernels_line(scale):
    with pytest.raises(hostcore.KernelFault) as raised:
        scale(X, np.zeros(124, np.float32), 1.0, 128)
    finding = pickle.loads(pickle.dumps(raised.value)).findings[0]
    assert finding.id == "gm-bounds"
    assert "DataCopy(yGm" in SOURCE.read_text().splitlines()[finding.line - 1]


def test_a_padded_array_takes_a_rounded_up_store(scale):
    y = hostcore.zeros(124)
    scale(X, y, 1.0, 128)
    assert (y == X[:124]).all()


def test_a_write_that_could_not_reach_the_caller_is_a_fault(scale):
    for y in (np.zeros(256, np.float32)[::2], np.frombuffer(bytes(512), np.float32)):
        with pytest.raises(hostcore.KernelFault, match="read-only"):
            scale(X, y, 1.0, 128)


def test_check_mode_finds_a_missing_sync():
    careless = hostcore.load(SOURCE, defines={"FORGET_SYNC": 1})
    with pytest.raises(hostcore.KernelFault, match="pipe-race"):
        careless(X, np.zeros_like(X), 1.0, 128, mode="check")


def test_a_compile_error_quotes_the_compiler(tmp_path):
    (tmp_path / "bad.cpp").write_text("#error not today\n")
    with pytest.raises(hostcore.InputError, match="not today"):
        hostcore.load(tmp_path / "bad.cpp")


def test_the_command_comes_with_the_package():
    assert "Ascend910B1" in subprocess.check_output(
        [sys.executable, "-m", "hostcore", "info"], text=True
    )


def test_a_kernel_survives_pickling():
    kernel = pickle.loads(pickle.dumps(hostcore.load(SOURCE)))
    y = hostcore.zeros(64)
    kernel(np.ones(64, np.float32), y, 2.5, 64)
    assert (y == 2.5).all()


@pytest.mark.slow
def test_load_takes_include_folders_and_definitions(tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "far/value.h").write_text("constexpr int kValue = 40 + MORE;")
    (tmp_path / "k.cpp").write_text(
        '#include "value.h"\n__global__ __aicore__ void k(__gm__ int* p) { *p = kValue; }'
    )
    kernel = hostcore.load(tmp_path / "k.cpp", include=tmp_path / "far", defines={"MORE": 2})
    out = np.zeros(1, np.int32)
    pickle.loads(pickle.dumps(kernel))(out)
    assert out[0] == 42

    (tmp_path / "op/op_host").mkdir(parents=True)
    (tmp_path / "op/op_host/op.cpp").write_text("#include <value.h>\nstatic_assert(kValue != 43);")
    with pytest.raises(hostcore.InputError, match=r"static.assert"):
        hostcore.load(tmp_path / "op", include=[tmp_path / "far"], defines={"MORE": 3})
    with pytest.raises(hostcore.InputError, match="not a folder"):
        hostcore.load(tmp_path / "op", include=[tmp_path / "absent"])
