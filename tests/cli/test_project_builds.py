"""How an operator project is found in its repository, built and cached."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

HOST = """#include "register/op_def_registry.h"
%s
static ge::graphStatus Tile(gert::TilingContext* context) {
  context->SetBlockDim(1);
  return context->SetTilingKey(kKey);
}
namespace ops { struct Mark : OpDef { explicit Mark(const char* name) : OpDef(name) {
  Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
  Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).Follow("x");
  AICore().SetTiling(Tile).AddConfig("ascend910b").AddConfig("ascend950");
} }; OP_ADD(Mark); }
"""
KERNEL = """#include "kernel_operator.h"
%s
extern "C" __global__ __aicore__ void mark(GM_ADDR, GM_ADDR out, GM_ADDR, GM_ADDR) {
  auto* y = (__gm__ int32_t*)out;
  %s
}
"""
PLAIN_HOST = HOST % "constexpr int kKey = 1;"


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture
def mark(hostcore, tmp_path):
    """Runs a project under tmp_path, and gives the process and y, or None if none was written."""
    np.save(tmp_path / "x.npy", np.zeros(1, np.int32))

    def call(folder, *options, **env):
        (tmp_path / "y.npy").unlink(missing_ok=True)
        result = hostcore(
            "run", folder, "--in=x.npy", "--out=y.npy", *options, cwd=tmp_path, env=env
        )
        return result, np.load(tmp_path / "y.npy")[0] if (tmp_path / "y.npy").exists() else None

    return call


def test_an_operator_builds_as_it_lies_in_its_repository(mark, tmp_path):
    put(
        tmp_path,
        {
            "extra/given.h": "constexpr int kGiven = 4000;",
            "repo/.git/HEAD": "",
            "repo/include/log/log.h": "int Key(int);\n#define kKey Key(VERSION)",
            "repo/src/log/log.cpp": '#include "half.h"\nint Key(int n) { return Half(2 * n); }',
            "repo/ops/common/op_host/half.h": "int Half(int);",
            "repo/ops/common/op_host/half.cpp": "int Half(int n) { return n / 2; }",
            "repo/ops/common/op_kernel/kernel_utils.h": "constexpr int kOwn = 50000;",
            "repo/family/far/op_kernel/far.h": '#include "device/farther.h"',
            "repo/shared/device/farther.h": '#include "kernel_utils.h"',
            "repo/tests/stubs/device/farther.h": "#error a stub",
            "repo/ops/mark/op_host/op_api/launch.cpp": "#include <opdev/op_log.h>\nREGISTER_L0(Mark);",
            "repo/ops/common/op_host/common.h": "#error for the host",
            "repo/ops/common/op_kernel/common.h": "constexpr int kCommon = 1;",
            "repo/ops/other/op_kernel/other.h": "constexpr int kOther = 20;",
            "repo/ops/mark/op_host/common.h": "#error for the host",
            "repo/ops/mark/op_host/mark.cpp": HOST % "#include <log/log.h>",
            "repo/ops/mark/op_kernel/mark.cpp": KERNEL
            % (
                '#include "common.h"\n#include "../other/other.h"\n#include <given.h>\n'
                '#include "far.h"\n#include "kernel_operator_vec_gather_intf.h"',
                "if (TILING_KEY_IS(3)) y[0] = kCommon + kOther + VERSION * 100 + kGiven + kOwn;",
            ),
            "repo/ops/mark/op_host/arch35/mark.cpp": HOST % "constexpr int kKey = 9;",
            "repo/ops/mark/op_kernel/arch35/mark.cpp": KERNEL
            % ("", "if (TILING_KEY_IS(9)) y[0] = 950;"),
        },
    )
    flags = ["-I", "extra", "-DVERSION=3"]
    result, y = mark("repo/ops/mark", *flags)
    assert y == 54321, result.stderr
    result, y = mark("repo/ops/mark", "--chip", "950")
    assert y == 950, result.stderr

    result, y = mark("repo/ops/mark", *flags, "--tiling-key", 5)
    assert (result.returncode, y) == (1, None)
    assert "TILING_KEY_IS(5)" in result.stderr
    result, y = mark("repo/ops/mark", "-DVERSION=3")
    assert (result.returncode, y) == (2, None)
    assert "given.h is not one of the toolkit's headers" in result.stderr


def test_a_host_side_takes_what_it_lacks_from_its_repository(mark, tmp_path):
    definition = PLAIN_HOST[PLAIN_HOST.index("namespace ops") :].replace("SetTiling(Tile).", "")
    tiling = """#include "register/op_impl_registry.h"
#if !defined(USE_CANN82) && !defined(USE_CANN83)
#error "which toolkit?"
#endif
struct Pair { Pair() = default; int a, b; };
struct Shared { static int Key(); };
int KeyOn950();
static ge::graphStatus Tile(gert::TilingContext* context) {
  const std::list<Pair> pairs{{USE_CANN83, sizeof(MODULE_NAME)}};
  context->SetBlockDim(1);
  if (context->GetInputShape(0)->GetStorageShape().GetShapeSize() > 1) KeyOn950();
  return context->SetTilingKey(Shared::Key() + 10 * pairs.front().a + pairs.front().b);
}
IMPL_OP_OPTILING(Mark).Tiling(Tile);
"""
    put(
        tmp_path / "repo",
        {
            ".git/HEAD": "",
            "CMakeLists.txt": 'target_compile_definitions(tiling PRIVATE MODULE_NAME="ab")',
            "src/any.cpp": "struct Shared { static int Key(); };\nint Shared::Key() { return 200; }",
            "ops/family/op_host/all.cpp": tiling,
            "ops/mark/op_host/mark.cpp": '#include "register/op_def_registry.h"\n' + definition,
            "ops/mark/op_host/fallback.cpp": '#include "graph_mode.h"\nIMPL_OP(Mark).Execute(f);',
            "ops/mark/op_host/mark_arch35.cpp": '#include "for_950.h"\nREGISTER_TEMPLATE(Mark);',
            "ops/mark/op_host/arch35/key.cpp": "int KeyOn950() { return registers(); }",
            "ops/mark/op_host/CMakeLists.txt": "add_ops_compile_options(OP_NAME Mark # -DTEN=1\n"
            '  OPTIONS "-DTEN=10")\nif(OTHER)\n  add_ops_compile_options(ALL OPTIONS -DTEN=2)\nendif()',
            "ops/mark/op_kernel/mark.cpp": KERNEL % ("", "if (TILING_KEY_IS(213)) y[0] = TEN;"),
        },
    )
    result, y = mark("repo/ops/mark")
    assert y == 10, result.stderr

    np.save(tmp_path / "x.npy", np.zeros(2, np.int32))
    result, y = mark("repo/ops/mark")
    assert (result.returncode, y) == (2, None)
    assert "KeyOn950()" in result.stderr


def test_the_flags_of_the_cmake_files_are_obeyed(hostcore, mark, tmp_path):
    body = """AscendC::TPipe pipe; AscendC::TBuf<> b; pipe.InitBuffer(b, 256);
  auto x = b.Get<float>(); Duplicate(x, 1.0F, 64); Adds(x, x, 1.0F, 64);
  if (TILING_KEY_IS(7)) y[0] = ONES + TENS + HUNDREDS + kDeep;"""
    put(
        tmp_path / "repo",
        {
            ".git/HEAD": "",
            "CMakeLists.txt": """option(FAST "No syncs (but our own)" ON)
                include(${CMAKE_CURRENT_LIST_DIR}/cmake/ops.cmake)
                set(SHARED -DONES=1 "-I${CMAKE_SOURCE_DIR}/vendored/v2") #[[ set(SHARED -DONES=2)
                ]]
                IF(FAST AND NOT (CMAKE_BUILD_TYPE STREQUAL "Debug"))
                  list(APPEND SHARED --cce-auto-sync=off -mllvm -cce-aicore-hoist-movemask=false)
                ENDIF()""",
            "cmake/ops.cmake": """function(declare op)
                  add_ops_compile_options(OP_NAME ${op} OPTIONS ${SHARED} ${UNSET} ${ARGN} -Werror)
                endfunction()""",
            "copied/register/op_def_registry.h": "#error the vendor's",
            "vendored/v1/deep.h": "constexpr int kDeep = 1000;",
            "vendored/v2/deep.h": "constexpr int kDeep = 2000;",
            "mark/op_host/CMakeLists.txt": """declare(Mark -DTENS=10)
                declare(Other -DTENS=20)
                include_directories(../../copied)
                target_compile_definitions(optiling PRIVATE KEY=7)
                target_compile_definitions(unit_tests PRIVATE KEY=8)""",
            "mark/op_kernel/CMakeLists.txt": """foreach(unit ${ASCEND_COMPUTE_UNIT})
                  if(unit MATCHES "^ascend310")
                    set(hundreds 300)
                  elseif("${unit}" STREQUAL ascend910b)
                    set(hundreds 900)
                  endif()
                endforeach()
                npu_op_kernel_options(kernels ALL COMPUTE_UNIT Ascend910B OPTIONS -DHUNDREDS=${hundreds})
                npu_op_kernel_options(kernels ALL COMPUTE_UNIT ascend910_93 OPTIONS -DHUNDREDS=0)
                if(TRACE)
                  npu_op_kernel_options(kernels ALL OPTIONS -DTENS=0)
                endif()""",
            "mark/op_host/mark.cpp": HOST % "#ifndef KEY\n#define KEY 0\n#endif\n#define kKey KEY",
            "mark/op_kernel/mark.cpp": KERNEL % ('#include "deep.h"', body),
        },
    )
    result, y = mark("repo/mark")
    assert y == 2911, result.stderr
    assert "-DTENS=0 is left out" in result.stderr
    result = hostcore("check", tmp_path / "repo/mark", "--only", "--shape", 1)
    assert "pipe-race" in result.stdout + result.stderr
    assert "[pipe-race]" not in mark("repo/mark", "--mode=check", "--cce-auto-sync=on")[0].stderr

    put(tmp_path, {"repo/mark/CMakeLists.txt": "list(APPEND SHARED --cce-fast-maths)"})
    result, y = mark("repo/mark")
    assert (result.returncode, y) == (2, None)
    assert "--cce-fast-maths" in result.stderr


@pytest.mark.parametrize(
    "body",
    [
        "constexpr bool kFirst = IS(1);\ny[0] = kFirst ? 1 : IS(2) ? 2 : 0;",
        "if (IS(1)) { TYPE(AIV_ONLY); RATIO; } else if (IS(2)) { TYPE(MIX_AIC_1_2); RATIO; }",
        "if (IS(1)) { RATIO; } else if (IS(2)) { if ASCEND_IS_AIC y[0] = 2; }",
    ],
)
def test_a_kernel_is_built_for_each_key_if_the_compiler_shows_the_need(mark, tmp_path, body):
    macros = """#define IS TILING_KEY_IS
#define TYPE(name) KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_##name)
#define RATIO if ASCEND_IS_AIV y[0] = AscendC::GetTaskRatio()"""
    put(
        tmp_path,
        {"op/op_host/mark.cpp": PLAIN_HOST, "op/op_kernel/mark.cpp": KERNEL % (macros, body)},
    )
    for key in (1, 2):
        result, y = mark("op", "--tiling-key", key)
        assert y == key, result.stderr
    assert "building" not in mark("op")[0].stderr


def test_a_build_has_each_key_that_turns_out_to_need_a_library(hostcore, mark, tmp_path):
    body = "\n#if TILING_KEY_IS(1)\ny[0] = 1;\n#elif TILING_KEY_IS(2)\ny[0] = 2;\n#endif"
    put(tmp_path, {"op/op_host/mark.cpp": PLAIN_HOST, "op/op_kernel/mark.cpp": KERNEL % ("", body)})
    hostcore.succeeds("build", "op", "-o", "out", cwd=tmp_path)
    assert [mark("out", "--tiling-key", key)[1] for key in (1, 2)] == [1, 2]


def test_a_header_that_only_the_compiler_finds_sees_the_types(mark, tmp_path):
    header = "#if ORIG_DTYPE_X == DT_INT32\n#define BYTES sizeof(DTYPE_X)\n#else\n#define BYTES 0\n#endif"
    kernel = KERNEL % ("#include <unseen.h>", "y[0] = BYTES;")
    put(tmp_path, {"op/op_host/mark.cpp": PLAIN_HOST, "op/op_kernel/mark.cpp": kernel})
    put(tmp_path, {".hidden/unseen.h": header})
    result, y = mark("op", CPLUS_INCLUDE_PATH=tmp_path / ".hidden")
    assert y == 4, result.stderr


def test_the_template_arguments_of_another_chips_kernel_are_ignored(mark, tmp_path):
    declaration = """#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Mark, ASCENDC_TPL_BOOL_DECL(kWide, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(kWide, 0, 1)));"""
    include = '#if __CCE_AICORE__ == 310\n#include "arch35/key.h"\n#endif'
    put(
        tmp_path / "op",
        {
            "op_kernel/arch35/key.h": declaration,
            "op_host/mark.cpp": HOST
            % '#include "../op_kernel/arch35/key.h"\nconst int kKey = 100;',
            "op_kernel/mark.cpp": KERNEL % (include, "if (TILING_KEY_IS(100)) y[0] = 5;"),
        },
    )
    result, y = mark("op")
    assert y == 5, result.stderr


def test_a_header_that_only_looks_like_the_toolkits_is_missing(mark, tmp_path):
    for name in ("register/op_def_registery.h", "base/my_own.h", "log/ops_log.h"):
        put(tmp_path, {"op/op_host/mark.cpp": f'#include "{name}"\n' + PLAIN_HOST})
        assert f"{name} is not one of the toolkit's headers" in mark("op")[0].stderr
    for name in ("lib/math/sum_of_my_own.h", "kernel_operator_magic_intf.h", "c_api/my_own.h"):
        kernel = KERNEL % (f'#include "lib/math/acosh.h"\n#include "{name}"', "")
        put(tmp_path, {"op/op_host/mark.cpp": PLAIN_HOST, "op/op_kernel/mark.cpp": kernel})
        assert f"{name} is not one of the toolkit's headers" in mark("op")[0].stderr


def test_an_operator_of_another_chip_is_not_run_as_this_ones(mark, tmp_path):
    put(tmp_path, {"op/op_host/arch35/mark.cpp": PLAIN_HOST, "op/op_kernel/arch35/mark.cpp": ""})
    result, y = mark("op")
    assert (result.returncode, y) == (2, None)
    assert "--chip Ascend950" in result.stderr


def test_host_code_is_given_half_unless_it_has_its_own(mark, tmp_path):
    kernel = KERNEL % ("", "if (TILING_KEY_IS(2)) y[0] = 2; else if (TILING_KEY_IS(4)) y[0] = 4;")
    for own, size in (("", 2), ("using half = float;", 4)):
        host = HOST % f"{own} constexpr int kKey = sizeof(half);"
        put(tmp_path, {"op/op_host/mark.cpp": host, "op/op_kernel/mark.cpp": kernel})
        assert mark("op")[1] == size


def test_a_project_is_a_device_build_unless_it_is_lenient(mark, tmp_path):
    body = "uint32_t n = 7; AscendC::DataCopyParams rows{n, 1, 0, 0}; y[0] = rows.blockCount;"
    put(tmp_path, {"op/op_host/mark.cpp": PLAIN_HOST, "op/op_kernel/mark.cpp": KERNEL % ("", body)})
    result, y = mark("op")
    assert (result.returncode, y) == (2, None)
    assert "mark.cpp:5: error" in result.stderr
    assert mark("op", "--lenient")[1] == 7


def test_the_cache_follows_what_the_compiler_read_and_mends_and_trims_itself(mark, tmp_path):
    kernel = KERNEL % ("#include <unseen.h>", "y[0] = VALUE;")
    put(tmp_path, {"op/op_host/mark.cpp": PLAIN_HOST, "op/op_kernel/mark.cpp": kernel})
    cache = tmp_path / "cache"
    env = {
        "HOSTCORE_CACHE": cache,
        "CPLUS_INCLUDE_PATH": f"{tmp_path}/.first:{tmp_path}/.hidden",
        "HOSTCORE_CACHE_MB": 1,
    }
    stale = cache / ("0" * 32 + ".so")
    put(cache, {stale.name: "x" * (2 << 20), "notes.so": "the user's"})
    for old in cache.iterdir():
        os.utime(old, (time.time() - 3600,) * 2)

    for value in (1, 2):
        put(tmp_path, {".hidden/unseen.h": f"#define VALUE {value}\n"})
        assert mark("op", **env)[1] == value
    assert not stale.exists()
    assert (cache / "notes.so").exists()

    (tmp_path / ".hidden/unseen.h").touch()
    assert "building" not in mark("op", **env)[0].stderr

    library = max(cache.glob("*-*.so"), key=os.path.getmtime)
    library.write_bytes(library.read_bytes()[:4096].ljust(library.stat().st_size, b"\0"))
    result, y = mark("op", **env)
    assert (y, result.stderr.count("building")) == (2, 1)

    put(tmp_path, {".first/unseen.h": "#define VALUE 3\n"})
    assert mark("op", **env)[1] == 3


@pytest.mark.parametrize(
    ("heads", "queries", "keys", "width"), [(2, 128, 192, 80), (25, 64, 64, 16)]
)
def test_flash_attention_matches_numpy_and_is_clean(
    hostcore, tmp_path, heads, queries, keys, width
):
    random = np.random.default_rng(5)
    q, k, v = (
        random.normal(0, 1.5, (heads, n, width)).astype(np.float16) for n in (queries, keys, keys)
    )
    for name, array in (("q", q), ("k", k), ("v", v)):
        np.save(tmp_path / name, array)
    project = Path(hostcore.root) / "examples/flash_attention"
    options = "--in q.npy --in k.npy --in v.npy --out out.npy --mode check --fail-on-warnings"
    hostcore.succeeds("run", project, *options.split(), cwd=tmp_path)

    scores = q.astype(float) @ k.astype(float).transpose(0, 2, 1) / np.sqrt(width)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    expected = weights / weights.sum(-1, keepdims=True) @ v.astype(float)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, rtol=1e-3, atol=2e-3)
