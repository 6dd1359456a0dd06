"""What production kernels ask of the API, through `hostcore cc` as a device build."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

KERNELS = Path(__file__).parent / "kernels"
pytestmark = pytest.mark.slow


def output_under_check(program):
    settings = {"HOSTCORE_MODE": "check", "HOSTCORE_FAIL_ON_WARNINGS": "1"}
    result = subprocess.run(
        [program], capture_output=True, text=True, check=False, env=os.environ | settings
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("flags", "products"), [([], 2), (["--chip", "Ascend310P3", "-DUNSPLIT"], 1)]
)
def test_their_rarer_names_run_right_and_pass_the_checker(hostcore, tmp_path, flags, products):
    sources = KERNELS / "production_names.cpp", KERNELS / "production_main.cpp"
    hostcore.succeeds("cc", "--acl", *flags, *sources, "-o", tmp_path / "names")
    assert output_under_check(tmp_path / "names") == "0 16 16\n" * products


OWN_NAMES = """
#include "kernel_operator.h"
#include "tikicpulib.h"
using namespace AscendC;
struct ParamOffset { int x; };
constexpr int PI = 3;
namespace { constexpr int CACHE_LINE_SIZE = 500; }
int GetffstMsg(uint16_t, uint16_t) { return 7; }
extern "C" __global__ __aicore__ void own() {
  const ParamOffset offset{4};
  printf("%d %d %d %d", offset.x, PI, CACHE_LINE_SIZE + TWO, GetffstMsg(2, 1));
}
int main() { ICPU_RUN_KF(own, 1); }
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_kernels_own_globals_win_over_undocumented_names(hostcore, tmp_path, compiler):
    if shutil.which(compiler) is None:
        pytest.skip(f"{compiler} is not installed")
    (tmp_path / "own.cpp").write_text(OWN_NAMES)
    hostcore.succeeds("cc", "--compiler", compiler, "own.cpp", "-o", "own", cwd=tmp_path)
    assert output_under_check(tmp_path / "own") == "4 3 502 7"


def test_a_documented_name_clashes_as_on_the_device(hostcore, tmp_path):
    (tmp_path / "own.cpp").write_text(OWN_NAMES.replace("PI", "ONE_BLK_SIZE"))
    result = hostcore("cc", "-fsyntax-only", "own.cpp", cwd=tmp_path)
    assert result.returncode == 2
    assert "ONE_BLK_SIZE" in result.stderr
    assert "ParamOffset' is ambiguous" not in result.stderr


CHOICES = """
#include "kernel_operator.h"
template <class T>
__aicore__ inline T choose(int n, T x) { return n > 1 ? 0.5F : n > 0 ? x : -2; }
extern "C" __global__ __aicore__ void pick() {
  for (int n = 0; n < 3; ++n) AscendC::printf("%f %d ", choose<half>(n, 1.5F), choose(n, 9));
}
int main() { pick<<<1, nullptr, nullptr>>>(); }
"""


@pytest.mark.skipif(shutil.which("clang++") is None, reason="clang++ is not installed")
def test_a_choice_between_a_half_and_a_number_builds(hostcore, tmp_path):
    (tmp_path / "pick.cpp").write_text(CHOICES)
    hostcore.succeeds("cc", "--acl", "pick.cpp", "-o", "pick", cwd=tmp_path)
    assert output_under_check(tmp_path / "pick") == "-2.000000 -2 1.500000 9 0.500000 0 "


ADDRESSES = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void sums(GM_ADDR out) {
  AscendC::LocalTensor<int32_t> x(AscendC::TPosition::VECCALC, 0, 64);
  AscendC::GlobalTensor<int32_t> gm;
  gm.SetGlobalBuffer((__gm__ int32_t*)out);
  for (int i = 0; i < 64; ++i) x.SetValue(i, i);
  const auto start = x.GetPhyAddr();
  const uint64_t list[] = {x.GetPhyAddr(), x[8].GetPhyAddr()};
  AscendC::printf("%d %d %d %d %d", *(__ubuf__ int32_t*)(x.GetPhyAddr() + 32),
                  *(__ubuf__ int32_t*)(start + 8), *((__ubuf__ int32_t*)x.GetPhyAddr() + 32),
                  list[1] - list[0], gm[8].GetPhyAddr() - gm.GetPhyAddr());
}
int main() { sums<<<1, nullptr, nullptr>>>(nullptr); }
"""


def test_a_local_address_counts_bytes_in_a_device_build(hostcore, tmp_path):
    (tmp_path / "sums.cpp").write_text(ADDRESSES)
    hostcore.succeeds("cc", "--acl", "sums.cpp", "-o", "sums", cwd=tmp_path)
    assert output_under_check(tmp_path / "sums") == "8 2 32 32 8"


@pytest.mark.skipif(shutil.which("clang++") is None, reason="clang++ is not installed")
@pytest.mark.parametrize(("chip", "status"), [("Ascend910B1", 0), ("Ascend310P3", 2)])
def test_only_the_split_chips_widen_a_bfloat16_scalar(hostcore, tmp_path, chip, status):
    (tmp_path / "widen.cpp").write_text(
        '#include "kernel_operator.h"\n'
        "__global__ __aicore__ void widen(__gm__ bfloat16_t* x, __gm__ float* y) {\n"
        "  *y = AscendC::ToFloat(*x);\n}\n"
    )
    result = hostcore("cc", "--acl", "--chip", chip, "-fsyntax-only", "widen.cpp", cwd=tmp_path)
    assert result.returncode == status, result.stderr
    assert ("no bfloat16_t" in result.stderr) == (status != 0)
