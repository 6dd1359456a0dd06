"""A source's host, vector and cube passes, and what a device build refuses."""

import os
import platform
import re

import pytest
from test_cc import KERNEL, KERNELS, needs, run, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["g++ -O0", "clang++ -O2"])
def sides(request, hostcore, tmp_path_factory):
    compiler, level = request.param.split()
    needs(compiler)
    program = tmp_path_factory.mktemp("sides") / compiler
    if compiler == "clang++" and re.search(
        r"HOSTCORE_SANITIZE:STRING=\w", (hostcore.build / "CMakeCache.txt").read_text()
    ):
        pytest.skip("the library is built with g++'s sanitisers")
    hostcore.succeeds("cc", "--compiler", compiler, level, KERNELS / "sides.cpp", "-o", program)
    return program


@pytest.mark.parametrize("mode", ["exact", "check"])
@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("split", "7:4:2.5 1:4:2.5 1:4:2.5 "),
        ("qualifiers", "c0 v0 c1 v1 " + "c0 c1 " + "v0 v1 "),
        ("keyed", "v0 " + "c0 v0 v1 " + "2 1"),
        ("globals", "101,11,21,1,31,1 102,12,22,2,32,2 " * 3 + "100"),
    ],
)
def test_each_core_runs_its_own_side_once_with_its_own_globals(sides, kernel, expected, mode):
    result = run(sides, kernel, env=os.environ | {"HOSTCORE_MODE": mode})
    assert (result.returncode, result.stdout) == (0, expected), result.stderr


def test_a_cast_from_float_saturates_or_says_that_it_cannot(sides):
    result = run(sides, "saturate")
    if sides.name == "g++" and platform.machine() == "x86_64":
        assert result.returncode == 1
        assert "clang++" in result.stderr
    else:
        assert result.stdout == f"{2**31 - 1} {-(2**31)} 0"


def test_the_host_pass_has_no_chip_and_runs_its_initialisers_once(hostcore, tmp_path):
    write(
        tmp_path,
        cube_h="constexpr int kCube = 20;\n",
        k_cpp=KERNEL
        + """#ifdef __DAV_C220_CUBE__
#include "cube.h"
#endif
static int started = ::printf("start ");
template <int N> static __global__ __mix__(1, 1) void add(int* sum, int) {
  int one = 1
  ASSERT(no such words);
#ifdef __DAV_C220_CUBE__
  sum[16] += kCube * one;
#elif __CCE_AICORE__ == 220
  sum[0] += N * one;
#endif
}
#if __CCE_AICORE__ >= 220
extern "C" __global__ __vector__ void device_only(int* sum) { sum[0] += 100; }
#endif
void launch(int* sum) {
  add<3><<<1, nullptr, nullptr>>>(sum, 0);
#ifdef __CCE_AICORE__
  add<4><<<1, nullptr, nullptr>>>(sum, 0);
#endif
}
""",
        main_cpp='#include "aclrtlaunch_device_only.h"\nvoid launch(int*);\n'
        "int main() { int sum[32] = {}; launch(sum);\n"
        "  ACLRT_LAUNCH_KERNEL(device_only)(1, nullptr, sum); return sum[0] + sum[16]; }\n",
    )
    common = ["cc", "--acl", "--launch-headers", "generated", "-O0"]
    hostcore.succeeds(*common, "-c", "-MMD", "k.cpp", cwd=tmp_path)
    hostcore.succeeds(*common, "main.cpp", "k.o", "-o", "a.out", cwd=tmp_path)
    result = run(tmp_path / "a.out")
    assert (result.returncode, result.stdout) == (123, "start ")
    assert "cube.h" in (tmp_path / "k.d").read_text()


def test_a_side_that_no_kernel_uses_need_not_compile(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp="#ifdef __DAV_C220_CUBE__\n__aicore__ inline int nine() { return 9; }\n#endif\n"
        "__global__ __cube__ void k(int* p) { *p = nine(); }\n"
        "int main() { int n = 0; k<<<1, nullptr, nullptr>>>(&n); return n; }\n",
    )
    hostcore.succeeds("cc", "k.cpp", cwd=tmp_path)
    assert run(tmp_path / "a.out").returncode == 9


def test_cores_follow_from_what_the_compiler_sees_in_each_entry(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp="""#include "tikicpulib.h"
using namespace AscendC;
__global__ __aicore__ void paired(int* runs) {
  TPipe pipe; TBuf<> b; pipe.InitBuffer(b, 32);
#if IS_CUBE + 0
  CrossCoreWaitFlag(1);
#else
  NotifyEvent<PIPE_MTE3>(1);
#endif
  ++*runs;
}
__global__ __aicore__ void older(int* runs) {
  ++*runs;
  const LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
  const LocalTensor<float> c(TPosition::CO1, 0, 256), d(TPosition::CO2, 0, 256);
  Mmad(c, a, b, MmadParams(16, 16, 16, 0, false, true));
  DataCopyEnhancedParams enhanced;
  enhanced.blockMode = BlockMode::BLOCK_MODE_MATRIX;
  DataCopy(d, c, {1, 1, 0, 0}, enhanced);
}
int main() {
  int runs[2] = {};
  ICPU_RUN_KF(paired, 1, runs);
  SetKernelMode(KernelMode::MIX_MODE);
  ICPU_RUN_KF(older, 1, runs + 1);
  return 10 * runs[0] + runs[1];
}
""",
    )
    hostcore.succeeds("cc", "k.cpp", "-O0", "-DIS_CUBE=__DAV_C220_CUBE__", cwd=tmp_path)
    assert run(tmp_path / "a.out", env=os.environ | {"HOSTCORE_THREADS": "1"}).returncode == 31


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_kernel_of_scalars_gets_cube_cores_only_for_work_of_their_own(
    hostcore, tmp_path, compiler
):
    needs(compiler)
    bodies = {
        "if (GetBlockIdx() == 0 && kOnCube) p[1] = 1;": 3,
        "if constexpr (kOnCube) { Marker m(p); }": 3,
        "if ASCEND_IS_AIC p[1] = 1; else p[2] = 1;": 3,
        "TPipe pipe; if ASCEND_IS_AIC { return; } p[1] = 1;": 1,
        "if ASCEND_IS_AIC { int unused = 1; (void)unused; } else { p[1] = 1; }": 1,
        "p[1] = g_coreType;": 1,
    }
    write(
        tmp_path,
        k_cpp='#include "tikicpulib.h"\nusing namespace AscendC;\n'
        "constexpr bool kOnCube = AIC == g_coreType;\n"
        "struct Marker { Marker(int* p) { p[1] = 1; } };\n"
        + "".join(
            f"__global__ void k{i}(int* p) {{\n++*p;\n{b}\n}}\n" for i, b in enumerate(bodies)
        )
        + "int main() {\n"
        + "".join(
            f'{{ int p[3] = {{}}; ICPU_RUN_KF(k{i}, 1, p); printf("%d ", *p); }}\n'
            for i in range(len(bodies))
        )
        + "}\n",
    )
    hostcore.succeeds(
        "cc",
        "--host-compiler=g++",
        *(["--compiler=g++"] * (compiler == "g++")),
        "k.cpp",
        cwd=tmp_path,
    )
    cores = run(tmp_path / "a.out", env=os.environ | {"HOSTCORE_THREADS": "1"}).stdout.split()
    assert dict(zip(bodies, map(int, cores), strict=True)) == bodies


def test_a_cube_side_that_does_not_compile_is_an_error_if_it_has_work(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp=KERNEL + "#ifdef __DAV_C220_VEC__\nconstexpr int kNine = 9;\n#endif\n"
        "__global__ __aicore__ void k(int* p) {\n  static_assert(ASCEND_IS_AIV);\n"
        "  if (WORKS && AscendC::AIC == g_coreType) p[1] = 1;\n  *p = kNine;\n}\n",
    )
    hostcore.succeeds("cc", "-c", "-O0", "-DWORKS=false", "k.cpp", cwd=tmp_path)
    assert "kNine" in hostcore("cc", "-c", "-O0", "-DWORKS=true", "k.cpp", cwd=tmp_path).stderr


def test_a_test_of_the_side_is_found_however_it_is_hidden(hostcore, tmp_path):
    (tmp_path / "library").mkdir()
    write(
        tmp_path / "library",
        side_h="#define ON(side) __DA##V_C220_##side##__\n"
        "#if ON(CUBE)\nconstexpr int kSide = 10;\n#else\nconstexpr int kSide = 1;\n#endif\n",
    )
    write(
        tmp_path,
        entry_h='#include <side.h>\nextern "C" __global__ __mix__(1, 1) void k(int* p) { *p += kSide; }\n',
        k_cpp='#ifdef __CCE_AICORE__\n#include "entry.h"\n#endif\n',
        main_cpp='#include "aclrtlaunch_k.h"\n'
        "int main() { int n = 0; ACLRT_LAUNCH_KERNEL(k)(1, nullptr, &n); return n; }\n",
    )
    hostcore.succeeds("cc", "--acl", "-isystem", "library", "k.cpp", "main.cpp", cwd=tmp_path)
    assert run(tmp_path / "a.out", env=os.environ | {"HOSTCORE_THREADS": "1"}).returncode == 11


def test_one_launch_cannot_call_entries_that_need_other_cores(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp="__global__ __vector__ void first(int*) {}\n__global__ __cube__ void second(int*) {}\n"
        "void both(int* p) { first(p); second(p); }\n"
        "int main() { int n; both<<<1, nullptr, nullptr>>>(&n); }\n",
    )
    hostcore.succeeds("cc", "k.cpp", cwd=tmp_path)
    result = run(tmp_path / "a.out")
    assert result.returncode == 1
    assert "two entries that need other cores" in result.stderr


def test_the_keywords_of_cpp20_are_names_unless_they_are_used_as_keywords(hostcore, tmp_path):
    write(
        tmp_path,
        older_cpp="struct char8_t { int requires; };\n"
        "__aicore__ int consteval(int co_await) { return co_await; }\n"
        "__global__ __aicore__ void k(int* concept) {\n"
        "  char8_t co_yield{4}; int co_return = 2, constinit = 1, module, import;\n"
        "  module = 8;\n  import = 16;\n"
        "  *concept = consteval(co_yield.requires) + co_return + constinit + module + import;\n}\n"
        "int launch() { int n; k<<<1, nullptr, nullptr>>>(&n); return n; }\n",
        newer_cpp="template <class T> concept Small = requires { T(); };\n"
        "int launch();\nint main() { return Small<int> ? launch() : 0; }\n",
    )
    hostcore.succeeds("cc", "--acl", "older.cpp", "newer.cpp", cwd=tmp_path)
    assert run(tmp_path / "a.out").returncode == 31


def test_a_kernel_built_without_auto_sync_is_checked_without_it(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp=KERNEL + "using namespace AscendC;\n__global__ __aicore__ void k() {\n"
        "  TPipe pipe; TBuf<> b; pipe.InitBuffer(b, 256); auto x = b.Get<float>();\n"
        "  Duplicate(x, 1.0F, 64); Adds(x, x, 1.0F, 64);\n}\n"
        "int main() { k<<<1, nullptr, nullptr>>>(); }\n",
    )
    hostcore.succeeds("cc", "k.cpp", "-O0", "--cce-auto-sync=off", cwd=tmp_path)
    assert run(tmp_path / "a.out").returncode == 0
    assert (
        "[pipe-race]" in run(tmp_path / "a.out", env=os.environ | {"HOSTCORE_MODE": "check"}).stderr
    )


def test_a_device_build_refuses_just_the_lines_that_the_device_does(hostcore):
    needs("clang++")
    source = KERNELS / "refused.cpp"
    command = ["cc", "--compiler", "clang++", "-fsyntax-only", source]
    expected = {
        number: line.split("// refused: ")[1]
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if "// refused: " in line
    }
    result = hostcore(*command, "--acl")
    assert result.returncode == 2
    errors = {
        int(line): text for line, text in re.findall(r"\.cpp:(\d+): error: (.*)", result.stderr)
    }
    assert errors.keys() == expected.keys(), result.stderr
    for line, word in expected.items():
        assert word in errors[line]
    hostcore.succeeds(*command, "--acl", "--lenient")
    hostcore.succeeds(*command)


def test_the_950_refuses_a_raw_vector_barrier(hostcore, tmp_path):
    needs("clang++")
    body = "  AscendC::PipeBarrier<PIPE_V>();\n  pipe_barrier(pipe_t::PIPE_V);\n"
    write(tmp_path, k_cpp=f"{KERNEL}__global__ __aicore__ void k() {{\n{body}}}\n")
    result = hostcore(
        "cc", "--compiler=clang++", "--acl", "--chip=950", "-c", "k.cpp", cwd=tmp_path
    )
    assert re.findall(r"k\.cpp:(\d+): error: .*PIPE_V", result.stderr) == ["4"]


def test_a_kernel_may_have_its_own_names_or_forget_the_header(hostcore, tmp_path):
    write(
        tmp_path,
        own_cpp=KERNEL
        + "constexpr int INT_MAX = 7, gamma = 1, y1 = 2; static_assert(INT_MAX == 7);\n",
        forgetful_cpp=KERNEL + "static_assert(INT_MAX == 0x7FFFFFFF);\nauto* f = expf;\n",
    )
    hostcore.succeeds("cc", "-fsyntax-only", "own.cpp", "forgetful.cpp", cwd=tmp_path)


def test_a_conversion_that_is_probably_refused_is_a_fault_when_reached(hostcore, tmp_path):
    needs("clang++")
    write(
        tmp_path,
        k_cpp="__global__ __aicore__ void k(float* p, unsigned n) {\n  if (n > 1) *p = n;\n}\n"
        "int main(int count, char**) { float x; k<<<1, nullptr, nullptr>>>(&x, count); }\n",
    )
    hostcore.succeeds("cc", "--acl", "k.cpp", cwd=tmp_path)
    assert run(tmp_path / "a.out").returncode == 0
    reached = run(tmp_path / "a.out", "more")
    assert reached.returncode == 1
    assert "k.cpp:2: error" in reached.stderr
    assert "int32_t" in reached.stderr


def test_precompiled_headers_change_neither_code_nor_errors(hostcore, tmp_path):
    needs("clang++")
    cache = tmp_path / "cache"

    def build(body):
        write(
            tmp_path,
            own_h="#pragma pack(1)\n" + KERNEL + "struct Packed { char c; int i; };\n",
            k_cpp='#include "own.h"\nstatic_assert(sizeof(Packed) == 5);\n'
            f"__global__ __aicore__ void k(int* p) {{ {body}; }}\n",
        )
        command = ["cc", "--compiler=clang++", "--acl", "-g0", "-S", "k.cpp"]
        result = hostcore(*command, cwd=tmp_path, env={"HOSTCORE_CACHE": cache})
        lines = (tmp_path / "k.s").read_text().splitlines()
        return result, [line for line in lines if re.match(r"\t[a-z]", line)]

    body = "*p = AscendC::GetBlockIdx()"
    _, first = build(body)
    assert not list(cache.glob("*.pch"))
    assert build(body)[1] == first
    (header,) = cache.glob("*.pch")
    assert "k.cpp:3: error" in build("char c{*p}; *p = c")[0].stderr

    header.write_bytes(header.read_bytes()[:100_000])
    result, code = build(body)
    assert (result.returncode, code) == (0, first)
    assert not header.exists()
