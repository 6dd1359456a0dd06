"""The interpreter outlives its kernels."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hostcore

SOURCE = """#include <cstdio>
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void misbehave(GM_ADDR out, int64_t offset) {
  if (offset < 0) std::printf("spinning\\n"), std::fflush(stdout);
  while (offset < 0) *reinterpret_cast<volatile __gm__ uint8_t*>(out) = 1;
  if (AscendC::GetBlockIdx() == 1) out[offset] = 7;
}
"""
SCRIPT = """import signal, sys, hostcore, numpy
signal.signal(signal.SIGINT, signal.default_int_handler)
kernel, out = hostcore.load(sys.argv[1]), numpy.zeros(64, "u1")
try:
    kernel(out, -1, block_dim=4)
except KeyboardInterrupt:
    kernel(out, 3, block_dim=2)
    print(out[3])
"""
# Keeps the values above 0, and with a length of 3 never ends.
POSITIVES = Path(__file__).parents[1] / "cli/projects/computed_shape"
SPIN = """if (data.length == 3) std::printf("spinning\\n"), std::fflush(stdout);
  while (data.length == 3) *reinterpret_cast<volatile __gm__ uint8_t*>(y) = 1;
"""
TUNE = """import signal, sys, hostcore, numpy
signal.signal(signal.SIGINT, signal.default_int_handler)
result = hostcore.tune(sys.argv[1], 8, vary={"length": [8, 3, 5]})
print(result.best is not None, hostcore.load(sys.argv[1])(numpy.int32([4, -1, 7, 0])))
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("survival") / "misbehave.cpp"
    path.write_text(SOURCE)
    return path


def test_a_stray_pointer_is_a_fault_with_its_core_and_line(source):
    with pytest.raises(hostcore.KernelFault) as caught:
        hostcore.load(source)(np.zeros(64, np.uint8), 1 << 46, block_dim=2)
    finding = caught.value.findings[0]
    assert (finding.id, finding.core, finding.line) == ("gm-bounds", 1, 6)


def after_ctrl_c(script, path):
    """What the script goes on to print."""
    command = [sys.executable, "-c", script, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "spinning\n"
            process.send_signal(signal.SIGINT)
            return process.communicate(timeout=120)[0]
        finally:
            process.kill()


def test_ctrl_c_stops_a_kernel_that_makes_no_call_and_the_next_one_runs(source):
    assert after_ctrl_c(SCRIPT, source).endswith("7\n")


def test_ctrl_c_ends_an_endless_candidate_and_keeps_the_ranking(tmp_path, monkeypatch):
    monkeypatch.setenv("HOSTCORE_LENIENT", "1")
    kernel = shutil.copytree(POSITIVES, tmp_path / "op") / "op_kernel/positives.cpp"
    source = kernel.read_text().replace("uint32_t kept", SPIN + "uint32_t kept")
    kernel.write_text("#include <cstdio>\n#define LEAST 0\n" + source)
    host = tmp_path / "op/op_host/positives.cpp"
    host.write_text("#define CORES 1\n" + host.read_text())
    assert after_ctrl_c(TUNE, tmp_path / "op").endswith("True [4 7]\n")
