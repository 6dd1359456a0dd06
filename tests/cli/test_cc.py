"""`hostcore cc`, `hostcore info` and the CMake function, used as a kernel's author uses them."""

import json
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

KERNELS = Path(__file__).parent / "kernels"
QUIRKS_OUTPUT = "core 0 of 2: 64 3 3 2.000000\ncore 1 of 2: 64 3 3 2.000000\nhost 6\n"
KERNEL = '#include "kernel_operator.h"\n'


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, timeout=300, **options
    )


def write(folder, **files):
    """A keyword's last underscore stands for the dot."""
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text)


def needs(program):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module", params=["g++", "clang++"])
def quirks(request, hostcore, tmp_path_factory):
    needs(request.param)
    program = tmp_path_factory.mktemp("quirks") / "quirks"
    flags = ["-DDTYPE_X=float", "-std=c++17", "-g", "-O0", "-Wall", "-Werror"]
    sources = KERNELS.glob("quirks*.cpp")
    hostcore.succeeds("cc", *sources, "-o", program, *flags, "--compiler", request.param)
    return program


@pytest.mark.slow
def test_a_kernel_full_of_quirks_runs_unchanged(quirks):
    result = run(quirks)
    assert (result.returncode, result.stdout) == (0, QUIRKS_OUTPUT), result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["exact", "check"])
def test_a_fault_is_printed_once_at_the_users_line_and_exits_with_1(quirks, mode):
    lines = (KERNELS / "quirks.cpp").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "the overrun" in text)
    result = run(quirks, "overrun", env=os.environ | {"HOSTCORE_MODE": mode})
    assert result.returncode == 1
    assert result.stderr.count(f"quirks.cpp:{line}: error: ") == 1, result.stderr


@pytest.mark.slow
def test_a_second_gmfree_is_an_error(quirks):
    result = run(quirks, "free", "twice")
    assert result.returncode == 1
    assert "quirks_main.cpp" in result.stderr
    assert "[host-memory]" in result.stderr


@pytest.mark.slow
def test_gdb_stops_in_a_kernel_on_the_chosen_core(quirks):
    needs("gdb")
    lines = (KERNELS / "quirks.cpp").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "pipe_barrier" in text)
    steps = [
        f"break quirks.cpp:{line} if core == 1",
        "run",
        "print core + data.length",
        "backtrace",
    ]
    result = run(
        "gdb", "-nx", "-batch", *(word for step in steps for word in ("-ex", step)), quirks
    )
    if "ptrace" in result.stderr:
        pytest.skip("this sandbox forbids ptrace")
    assert "$1 = 4" in result.stdout, result.stdout + result.stderr
    assert "in ceil" in result.stdout


@pytest.mark.slow
def test_kernels_and_classes_of_one_name_keep_their_own_code(hostcore, tmp_path):
    def source(name, value):
        return (
            f"{KERNEL}struct Kernel {{ static constexpr int table[] = {{{value}, {value}}};\n"
            f'  void Process(int i) {{ printf("%d %d\\n", {value}, table[i]); }} }};\n'
            'extern "C" __global__ __aicore__ void entry(int i) { Kernel().Process(i); }\n'
            '#include "launch.h"\n'
            f"template <class T> void {name}() {{ LAUNCH(entry, 1); }}\ntemplate void {name}<int>();\n"
        )

    write(
        tmp_path,
        a_cpp=source("a", 1),
        b_asc=source("b", 2),
        launch_h="#define LAUNCH(kernel, ...) kernel<< <1, nullptr, nullptr>> >(__VA_ARGS__)\n",
        main_cpp="template <class> void a(); template <class> void b(); int main() { a<int>(); b<int>(); }",
    )
    hostcore.succeeds("cc", "a.cpp", "b.asc", "main.cpp", "-O0", "-flto", cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "1 1\n2 2\n"


@pytest.mark.slow
def test_a_kernel_with_a_cube_side_gets_cube_cores_and_the_chip_is_obeyed(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp='#include "tikicpulib.h"\n'
        "__global__ __aicore__ void k(int n) {\n"
        '  if ASCEND_IS_AIC { printf("%d:%d ", __CCE_AICORE__, n + 1); }\n'
        "}\n"
        "int main(int argc, char**) { ICPU_RUN_KF(k, 2, argc == 1 ? 0 : INT32_MAX); }\n",
    )
    hostcore.succeeds("cc", "k.cpp", "--chip", "950", "--ubsan", "-O0", cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "310:1 310:1 "
    assert "k.cpp:3" in run(tmp_path / "a.out", "overflow").stderr


@pytest.fixture(scope="module")
def habits(hostcore, tmp_path_factory):
    program = tmp_path_factory.mktemp("habits") / "habits"
    tiling = KERNELS / "habits_tiling.h"
    hostcore.succeeds("cc", KERNELS / "habits.cpp", "-include", tiling, "-O0", "-o", program)
    return program


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["exact", "check"])
@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("globals", "6 1 0;7 1 1;8 1 2;" * 2),
        ("late_type", "1"),
        ("tiling", "7 2.5"),
        ("forms", "32 3 -65504.0 0.0078125 " + "0f0f0f0f " * 2 + "ffffffff 5"),
    ],
)
def test_a_kernels_habits_give_the_devices_result(habits, kernel, expected, mode):
    result = run(habits, kernel, env=os.environ | {"HOSTCORE_MODE": mode})
    assert (result.returncode, result.stdout) == (0, expected), result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("kernel", ["divide", "stray"])
def test_a_crash_in_a_kernel_names_its_line_and_core(habits, kernel):
    if kernel == "divide" and platform.machine() != "x86_64":
        pytest.skip("only x86 traps a division by zero")
    lines = (KERNELS / "habits.cpp").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if f"the {kernel} crash" in text)
    result = run(habits, kernel)
    assert result.returncode != 0
    assert f"habits.cpp:{line}" in result.stderr
    if "Sanitizer" not in result.stderr and "runtime error" not in result.stderr:
        assert f"kernel {kernel}, core 1" in result.stderr


@pytest.mark.slow
def test_a_launch_stub_splits_the_workspace_and_reads_a_host_tiling_in_time(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp=KERNEL
        + 'extern "C" __global__ __aicore__ void k(half h, GM_ADDR workspace, GM_ADDR tiling) {\n'
        '  printf("%.1f %d %d", h, workspace - GetSysWorkSpacePtr(), *tiling);\n}\n',
        main_cpp='#include "acl/acl.h"\n#include "aclrtlaunch_k.h"\n'
        "int main() {\n"
        "  void* workspace; volatile char tiling = 7;\n"
        "  aclInit(nullptr); aclrtSetDevice(0);\n"
        "  aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);\n"
        "  ACLRT_LAUNCH_KERNEL(k)(1, nullptr, 1.5, workspace, (void*)&tiling);\n"
        "  tiling = 8;\n"
        "  return aclrtSynchronizeStream(nullptr);\n}\n",
    )
    common = ["--acl", "--launch-headers", "generated", "-O0"]
    hostcore.succeeds(
        "cc", *common, "-c", "-MMD", "k.cpp", "-DHAVE_WORKSPACE", "-DHAVE_TILING", cwd=tmp_path
    )
    hostcore.succeeds(
        "cc", *common, "main.cpp", "k.o", "-lascendcl", "-lc_sec", "-o", "a.out", cwd=tmp_path
    )
    assert run(tmp_path / "a.out").stdout == f"1.5 {16 << 20} 7"
    assert (tmp_path / "k.d").read_text().startswith("k.o: k.cpp")


@pytest.mark.slow
def test_a_program_with_only_an_acl_branch_gets_it(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp="__global__ __aicore__ void k(int* p) { *p = 5; }\n"
        "#ifndef ASCENDC_CPU_DEBUG\nvoid k_do(void* p) { k<<<1, nullptr, nullptr>>>(p); }\n#endif\n",
        main_cpp='#include "acl/acl.h"\nvoid k_do(void*);\nint main() { int n = 0; k_do(&n); return n; }\n',
    )
    assert "--acl" in hostcore("cc", "k.cpp", "main.cpp", cwd=tmp_path).stderr
    assert run(tmp_path / "a.out").returncode == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("void f();\nvoid g() { f<<<1,\n nullptr, nullptr>>>();\n  oops; }", "bad.cpp:4:"),
        (KERNEL + "void f() { __VEC_SCOPE__ {} }", "--chip Ascend950"),
        ('#include "aclrtlaunch_absent.h"', "aclrtlaunch_absent.h"),
    ],
)
def test_errors_name_the_line_or_the_missing_feature(hostcore, tmp_path, text, expected):
    write(tmp_path, bad_cpp=text + "\n")
    result = hostcore("cc", "-c", "bad.cpp", cwd=tmp_path)
    assert result.returncode == 2
    assert expected in result.stderr
    assert not (tmp_path / "bad.o").exists()


def test_debug_turns_optimisation_off_for_cc_and_under_exec(hostcore, tmp_path):
    write(tmp_path, a_cpp="#ifdef __OPTIMIZE__\n#error optimised\n#endif\n")
    build = [tmp_path / "a.cpp", "-O2", "-c", "-o", tmp_path / "a.o"]
    assert "optimised" in hostcore("cc", *build).stderr
    hostcore.succeeds("cc", "--debug", *build)
    hostcore.succeeds("exec", "--debug", "--", "bisheng", *build)


def test_bad_usage_is_one_line(hostcore, tmp_path):
    write(tmp_path, k_cpp="int main() {}\n")
    assert "no source" in hostcore.refuses("cc")
    assert "no such file" in hostcore.refuses("cc", "absent.cpp")
    assert "unknown chip" in hostcore.refuses("cc", "k.cpp", "--chip=x", cwd=tmp_path)
    assert "overwrite" in hostcore.refuses("cc", "k.cpp", "-o", "./k.cpp", cwd=tmp_path)
    assert "cannot run no-such-cxx" in hostcore.refuses(
        "cc", "k.cpp", "--compiler", "no-such-cxx", cwd=tmp_path
    )


@pytest.mark.slow
@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_relocated_install_rebuilds_exactly_what_changed(hostcore, tmp_path, generator):
    needs("ninja" if generator == "Ninja" else "make")
    installed = run("cmake", "--install", hostcore.build, "--prefix", tmp_path / "first")
    assert installed.returncode == 0, installed.stderr
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    write(
        tmp_path,
        CMakeLists_txt="cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\nfind_package(hostcore REQUIRED)\n"
        "add_library(kernels SHARED k.asc)\nhostcore_kernels(kernels ACL)\n"
        "add_executable(user main.cpp)\ntarget_link_libraries(user kernels)\n",
        k_asc='#include "k.h"\nextern "C" __global__ __aicore__ void k(int* p, TYPE n) { *p = n * SCALE; }\n',
        main_cpp='#include "aclrtlaunch_k.h"\n'
        "int main() { int n; ACLRT_LAUNCH_KERNEL(k)(1, nullptr, &n, 2.5); return n; }\n",
    )
    configured = run(
        "cmake",
        "-G",
        generator,
        "-S",
        tmp_path,
        "-B",
        tmp_path / "b",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    assert configured.returncode == 0, configured.stderr

    def build(header=None):
        if header:
            write(tmp_path, k_h=header)
        result = run("cmake", "--build", tmp_path / "b")
        assert result.returncode == 0, result.stdout + result.stderr
        return run(tmp_path / "b/user").returncode, result.stdout.count("Building CXX")

    assert build("#define TYPE int\n#define SCALE 2\n") == (4, 2)
    assert build() == (4, 0)
    assert build("#define TYPE int\n#define SCALE 4\n") == (8, 1)
    assert build("#define TYPE float\n#define SCALE 4\n") == (10, 2)


@pytest.mark.slow
def test_the_docs_list_the_api_that_info_finds_in_the_headers(hostcore):
    page = hostcore.succeeds("info", "--markdown")
    assert page == (hostcore.root / "docs/api.md").read_text(), (
        "run: hostcore info --markdown > docs/api.md"
    )


@pytest.mark.slow
def test_info_lists_the_chips_and_every_name_that_real_kernels_use(hostcore):
    info = json.loads(hostcore.succeeds("info", "--json"))
    assert info["isa"] in info["availableIsas"]
    assert {"name": "Ascend910B1", "vectorCores": 48, "ubBytes": 196608}.items() <= info["chips"][
        0
    ].items()
    listed = {name.split("::")[-1] for names in info["api"].values() for name in names}
    assert set((KERNELS / "names_in_use.txt").read_text().split()) - listed == set()
    assert not [name for name in listed if "hostcore" in name.lower()]


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_forms_that_real_kernels_use_compile(hostcore, compiler):
    needs(compiler)
    hostcore.succeeds("cc", "--compiler", compiler, "-fsyntax-only", KERNELS / "forms_in_use.cpp")


@pytest.mark.slow
def test_a_kernel_names_the_hosts_tiling_struct_without_its_namespace(hostcore, tmp_path):
    write(
        tmp_path,
        tiling_h='#include "register/tilingdata_base.h"\nnamespace optiling {\n'
        "BEGIN_TILING_DATA_DEF(Sizes)\nTILING_DATA_FIELD_DEF(uint32_t, n);\nEND_TILING_DATA_DEF;\n"
        "REGISTER_TILING_DATA_CLASS(Op, Sizes)\n}\n",
        k_cpp='#include "tikicpulib.h"\nvoid show(const Sizes* sizes) { printf("%u", sizes->n); }\n'
        "__global__ __aicore__ void k(GM_ADDR tiling) { GET_TILING_DATA(data, tiling); show(&data); }\n"
        "int main() { uint64_t bytes = 42; ICPU_RUN_KF(k, 1, &bytes); }\n",
    )
    hostcore.succeeds("cc", "k.cpp", "-include", "tiling.h", "-O0", cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "42"


@pytest.mark.slow
def test_the_vendor_compilers_flags_choose_the_chip_and_make_an_archive(hostcore, tmp_path):
    write(
        tmp_path,
        k_cpp="__global__ __aicore__ void k(int* p) { *p = __CCE_AICORE__; }\n"
        "int main() { int n = 0; k<<<1, nullptr, nullptr>>>(&n); return n; }\n",
    )
    flags = "--acl -xcce --cce-aicore-arch=dav-m200 --cce-auto-sync -mllvm -cce-aicore-stack-size=8"
    hostcore.succeeds("cc", *flags.split(), "-c", "k.cpp", cwd=tmp_path)
    link = ["cc", "--cce-fatobj-link"]
    hostcore.succeeds(*link, "--cce-build-static-lib", "k.o", "-o", "libk.a", cwd=tmp_path)
    hostcore.succeeds(*link, "libk.a", cwd=tmp_path)
    assert run(tmp_path / "a.out").returncode == 200


@pytest.mark.parametrize(
    "flag", ["--cce-flush-to-zero", "--npu-arch=dav-9", "-mllvm -enable-unsafe-fp-math"]
)
def test_an_unknown_device_flag_is_refused_by_name(hostcore, flag):
    assert flag.split("=")[-1] in hostcore.refuses("cc", *flag.split(), KERNELS / "quirks.cpp")


def test_an_original_dtype_brings_the_codes_that_it_is_tested_against(hostcore, tmp_path):
    test = "#if ORIG_DTYPE_X == DT_FLOAT16 || ORIG_DTYPE_X != 27\n#error\n#endif\n"
    write(tmp_path, typed_cpp=test)
    hostcore.succeeds("cc", "-E", "-DORIG_DTYPE_X=DT_BF16", tmp_path / "typed.cpp")
