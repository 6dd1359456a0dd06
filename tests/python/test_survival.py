"""The interpreter outlives its kernels."""

import signal
import subprocess
import sys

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


def test_ctrl_c_stops_a_kernel_that_makes_no_call_and_the_next_one_runs(source):
    command = [sys.executable, "-c", SCRIPT, source]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "spinning\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0].endswith("7\n")
        finally:
            process.kill()
