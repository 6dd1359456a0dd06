"""`hostcore exec`, the stand-in toolkit, and the example projects that run on it."""

import csv
import json
import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "projects"
PROGRAMS = FIXTURES / "host_programs"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return {"HOSTCORE_CACHE": tmp_path_factory.mktemp("toolkit") / "a cache"}


@pytest.fixture(scope="module")
def toolkit(hostcore, cache):
    return Path(hostcore.succeeds("toolkit", env=cache).strip())


@pytest.fixture(scope="module")
def shell(hostcore, cache):
    """Runs a line of bash under `exec`, and returns what it printed."""

    def run(line, *options, **keywords):
        return hostcore.succeeds("exec", *options, "--", "bash", "-ec", line, env=cache, **keywords)

    return run


@pytest.fixture(scope="module")
def projects(hostcore, tmp_path_factory):
    copy = tmp_path_factory.mktemp("projects") / "the examples"
    shutil.copytree(hostcore.root / "examples", copy, ignore=shutil.ignore_patterns("build"))
    return copy / "projects"


def test_commands_started_at_once_share_one_whole_toolkit(hostcore, tmp_path):
    def look(_):
        line = 'test -f "$ASCEND_HOME_PATH/tools/tikicpulib/compile" && echo "$ASCEND_HOME_PATH"'
        return hostcore.succeeds("exec", "sh", "-c", line, env={"HOSTCORE_CACHE": tmp_path})

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(look, range(4)))) == 1


def test_a_refresh_keeps_installed_packages(hostcore, cache, toolkit):
    (toolkit / "opp/vendors/mine").mkdir()
    (toolkit.parent / ".manifest").write_text("older\nhostcore/bin/retired\n")
    (toolkit / "bin/retired").touch()
    hostcore.succeeds("toolkit", env=cache)
    assert (toolkit / "opp/vendors/mine").is_dir()
    assert not (toolkit / "bin/retired").exists()
    (toolkit / "bin/ccec").unlink()
    hostcore.succeeds("toolkit", env=cache)
    assert (toolkit / "bin/ccec").exists()


def test_the_paths_that_scripts_name_exist(toolkit):
    host = f"{platform.machine()}-linux"
    for path in (
        "../set_env.sh",
        "bin/setenv.bash",
        f"{host}/include/acl/acl.h",
        f"{host}/devlib/libascendcl.so",
        "runtime/lib64/libnnopbase.so",
        "acllib/lib64/stub/libacl_op_compiler.so",
        "compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake",
        "compiler/ccec_compiler/bin/ccec",
        "toolkit/tools/opbuild/op_build",
    ):
        assert (toolkit / path).is_file(), path
    assert (toolkit / "compiler/version.info").read_text().startswith("Version=")
    chip = (toolkit / "compiler/data/platform_config/Ascend310P3.ini").read_text()
    assert "Short_SoC_version=Ascend310P\n" in chip


def test_set_env_suits_a_strict_shell_and_can_be_sourced_twice(toolkit):
    line = '. "$0"; first=$PATH; . "$0"; test "$first" = "$PATH"; echo "$ASCEND_OPP_PATH"'
    result = subprocess.run(
        ["sh", "-euc", line, toolkit / "set_env.sh"],
        env={"PATH": os.defpath},
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout == f"{toolkit}/opp\n"


def test_exec_passes_on_arguments_and_status(hostcore, cache):
    result = hostcore("exec", "--", "sh", "-c", 'echo "$1"; exit 7', "sh", "--chip a b", env=cache)
    assert (result.returncode, result.stdout) == (7, "--chip a b\n")
    assert hostcore("exec", "--", "no-such-program", env=cache).returncode == 127


def test_exec_checks_unless_told_otherwise(shell, monkeypatch):
    monkeypatch.delenv("HOSTCORE_MODE", raising=False)
    assert shell("echo $HOSTCORE_MODE") == "check\n"
    again = 'source "$ASCEND_HOME_PATH/bin/setenv.bash"; echo $HOSTCORE_MODE'
    assert shell(again, "--mode=fast") == "fast\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["exec"], "needs a command"),
        (["exec", "--chip", "910Z", "true"], "910Z"),
        (["exec", "--mode", "quick", "true"], "quick"),
        (["exec", "--fast", "true"], "--fast"),
        (["toolkit", "opc", "Add.py", "--fast_math=on"], "--fast_math"),
        (["toolkit", "msprof"], "--application"),
        (["toolkit", "msopgen", "gen", "-i", __file__, "-lan", "py"], "-lan py"),
        (["toolkit", "msopgen", "gen", "-i", __file__, "-f", "mindspore"], "-f mindspore"),
        (["toolkit", "msopgen", "gen", "-i", __file__, "-m", "1", "-out", "nowhere"], "nowhere"),
    ],
)
def test_bad_usage_is_refused_by_name(hostcore, arguments, cause):
    assert cause in hostcore.refuses(*arguments)


def test_the_programs_say_that_they_are_hostcore(shell):
    names = "ccec bisheng opc op_build msopgen msprof mssanitizer npu-smi"
    lines = shell(f"for name in {names}; do $name --version; done").splitlines()
    assert [line.split()[:3] for line in lines] == [[n, "of", "hostcore"] for n in names.split()]


def test_mssanitizer_logs_what_is_found_and_passes_on_the_status(shell, tmp_path):
    line = "mssanitizer --log-file=log sh -c 'echo out; echo found >&2; exit 3' || echo $?"
    assert shell(line, cwd=tmp_path) == "out\n3\n"
    assert (tmp_path / "log").read_text() == "found\n"


def test_msprof_lists_the_launches_that_are_asked_for(shell, tmp_path):
    launches = [{"kernel": name, "blockDim": 1} for name in ("add0", "mul", "add1", "add2")]
    (tmp_path / "report").write_text(json.dumps({"launches": launches}))
    shell(
        "msprof op --launch-skip-before-match=1 --kernel-name=add --launch-count=1 "
        """--application='cp report "$HOSTCORE_REPORT"'""",
        cwd=tmp_path,
    )
    [table] = tmp_path.rglob("OpBasicInfo.csv")
    assert [row["Op Name"] for row in csv.DictReader(table.read_text().splitlines())] == ["add1"]


def test_npu_smi_names_the_chip_where_scripts_look(hostcore, cache, shell):
    table = hostcore.succeeds("exec", "npu-smi", "info", env=cache | {"SOC_VERSION": "ascend310p1"})
    assert table.splitlines()[6].split()[2] == "310P3"
    board = shell("npu-smi info -t board -i 0 -c 0", "--chip", "A3").splitlines()
    fields = dict(map(str.strip, line.split(":")) for line in board)
    assert (fields["Chip Name"], fields["NPU Name"]) == ("Ascend910", "9391")


def test_cmake_is_pointed_away_from_the_vendors_path(shell, toolkit, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.19)\nproject(p NONE)\n"
        'file(WRITE seen "${ASCEND_CANN_PACKAGE_PATH}|${OTHER}|$ENV{DDK_PATH}")\n'
    )
    variables = {"ASCEND_CANN_PACKAGE_PATH": "~/Ascend/ascend-toolkit/latest"}
    preset = {"name": "p", "generator": "Ninja", "binaryDir": "out", "cacheVariables": variables}
    (tmp_path / "CMakePresets.json").write_text(
        json.dumps({"version": 1, "configurePresets": [preset]})
    )
    vendors = "/usr/local/Ascend/ascend-toolkit/latest"
    shell(f"DDK_PATH={vendors} cmake --preset=p -DOTHER={vendors}/lib64", cwd=tmp_path)
    assert (tmp_path / "seen").read_text() == f"{toolkit}|{toolkit}/lib64|{toolkit}"


@pytest.mark.parametrize("word", ["source", "."])
def test_a_script_may_source_the_vendors_path(shell, toolkit, tmp_path, word):
    (tmp_path / "run.sh").write_text(
        "set -eu\nexport ASCEND_HOME_DIR=/usr/local/Ascend/ascend-toolkit/latest\n"
        f'{word} $ASCEND_HOME_DIR/bin/setenv.bash\necho "$1 $ASCEND_HOME_DIR"\n'
    )
    assert shell("bash run.sh npu", cwd=tmp_path) == f"npu {toolkit}\n"


def test_cmake_files_may_name_the_vendors_path(shell, toolkit, tmp_path):
    vendors = "/usr/local/Ascend/ascend-toolkit/latest"
    (tmp_path / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.16)
        set(EARLY {vendors}/include)
        project(p NONE)
        SET(ASCEND_CANN_PACKAGE_PATH "{vendors}")
        set(CACHED $ENV{{HOME}}/Ascend/cann-8.5.0/lib64 CACHE PATH "")
        set(CHECKOUT /home/me/Ascend/cann-samples)
        include({vendors}/tools/tikicpulib/lib/cmake/tikicpulib-config.cmake)
        add_subdirectory(inner)"""
    )
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/CMakeLists.txt").write_text(
        """set(ROOT /usr/local/Ascend)
        file(REAL_PATH "${ROOT}/ascend-toolkit/latest/bin" BIN)
        file(WRITE seen "${EARLY}|${ASCEND_CANN_PACKAGE_PATH}|${CACHED}|${CHECKOUT}|${BIN}")"""
    )
    shell("HOME=/home/me cmake -B out", cwd=tmp_path)
    *seen, programs = (tmp_path / "inner/seen").read_text().split("|")
    own = "/home/me/Ascend/cann-samples"
    assert seen == [f"{toolkit}/include", f"{toolkit}", f"{toolkit}/lib64", own]
    assert programs == f"{toolkit}/bin"


def test_a_command_line_may_source_the_vendors_path(shell):
    assert shell("source /usr/local/Ascend/ascend-toolkit/set_env.sh && echo found") == "found\n"


def test_a_script_that_sources_its_own_files_is_left_alone(shell, tmp_path):
    (tmp_path / "options.sh").write_text('declare mode="$1"\n')
    (tmp_path / "run.sh").write_text("# /usr/local/Ascend/\nsource ./options.sh\necho $mode\n")
    assert shell("bash run.sh npu", cwd=tmp_path) == "npu\n"


def test_the_installer_keeps_vendors_in_order_and_takes_a_path(shell, tmp_path):
    for vendor in "ab":
        (tmp_path / vendor).mkdir()
        (tmp_path / vendor / "file").write_text(vendor)
    printed = shell(
        """export ASCEND_OPP_PATH=$PWD/opp
        for vendor in a b a; do
          "$ASCEND_HOME_PATH/tools/package/pack" $vendor out; out/custom_opp_*.run --quiet
        done
        out/custom_opp_*.run --install-path="$PWD/my own"
        source "my own/vendors/a/bin/set_env.bash"; cat "$ASCEND_CUSTOM_OPP_PATH/file" """,
        cwd=tmp_path,
    )
    assert printed.endswith("SUCCESS\na")
    assert (tmp_path / "opp/vendors/config.ini").read_text() == "load_priority=a,b\n"


@pytest.mark.slow
def test_host_headers_are_cxx11_with_both_string_abis_in_one_program(shell, tmp_path):
    printed = shell(
        f"""build() {{ g++ -std=c++11 -Wall -Wextra -Werror -I"$ASCEND_HOME_PATH/include" "$@"; }}
        unset CPLUS_INCLUDE_PATH
        build -c '{PROGRAMS}/tiler.cpp' -D_GLIBCXX_USE_CXX11_ABI=0 -DTILE=tile_old -o old.o
        build -c '{PROGRAMS}/tiler.cpp' -DTILE=tile_new -o new.o
        build '{PROGRAMS}/mixed_abi.cpp' old.o new.o -ltiling_api -o mixed && ./mixed""",
        "--chip=910B3",
        cwd=tmp_path,
    ).splitlines()
    assert "L0C" in printed[0]
    assert printed[1:] == [printed[0], "0 512 512 Ascend910B3 40"]


@pytest.mark.slow
def test_events_order_the_launches_of_several_threads(shell, tmp_path):
    line = f"bisheng -lascendcl -x asc --npu-arch=dav-2201 '{PROGRAMS}/relay.cpp' -o relay; ./relay"
    assert shell(line, cwd=tmp_path) == "1020304050607080\n"


@pytest.mark.slow
def test_direct_launch_runs_on_the_chip_that_it_names(shell, projects):
    printed = shell("bash run.sh -r cpu -v Ascend310P3", cwd=projects / "direct_launch")
    assert "0 of 4096 squares are wrong, on 8 cores" in printed


@pytest.mark.slow
def test_direct_launch_is_timed_by_msprof_and_fails_with_a_mistake(
    hostcore, cache, shell, projects
):
    project = shutil.copytree(
        projects / "direct_launch", projects / "mistaken", ignore=shutil.ignore_patterns("build")
    )
    assert "0 of 4096 squares are wrong, on 32 cores" in shell("bash run.sh -r sim", cwd=project)
    [table] = project.rglob("op_summary*.csv")
    [row] = csv.DictReader(table.read_text().splitlines())
    assert row["Op Name"] == "square"
    assert float(row["Task Duration(us)"]) > 0
    assert "estimate" in row["Source"]

    # Without the queue nothing orders the copy before Mul, though the result is right here.
    kernel = project / "square.cpp"
    unordered = kernel.read_text().replace("inQueue.EnQue(in);", "")
    kernel.write_text(unordered.replace("in = inQueue.DeQue<float>();", ""))
    result = hostcore("exec", "bash", "run.sh", "-r", "sim", env=cache, cwd=project)
    assert result.returncode == 1
    assert "square.cpp:" in result.stderr
    assert "4094 of 4096 squares are wrong" in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("project", "line", "verdict"),
    [
        ("ccec_makefile", "make", "0 of 4096 squares"),
        ("asc_language", "bash run.sh", "0 of 4096 products"),
        ("msopgen_package", "bash run.sh", "0 of 7007 elements"),
        ("opc_package", "bash run.sh", "0 of 7007 elements"),
        ("asc_package", "bash run.sh", "0 of 7007 elements"),
    ],
)
def test_an_example_project_passes_its_own_script(shell, projects, project, line, verdict):
    assert f"\n{verdict} are wrong" in shell(line, cwd=projects / project)


@pytest.mark.slow
def test_a_fatbin_is_launched_by_name(shell, tmp_path):
    printed = shell(
        f"""cmake -S '{FIXTURES}/fatbin' -B build -G Ninja -DSOC_VERSION=Ascend310P3
        cmake --build build; cmake --install build --prefix out; build/main""",
        cwd=tmp_path,
    )
    assert printed.splitlines()[-1] == "100000 100000 51.5 Ascend310P"


@pytest.mark.slow
def test_a_generated_project_runs_older_cmake_files_for_each_unit(hostcore, cache, shell, tmp_path):
    # The second msopgen writes positives.cpp again, which gives way to the other spelling.
    tensor = {"param_type": "required", "format": ["ND"], "type": ["float"]}
    sides = {"input_desc": [{"name": "x"} | tensor], "output_desc": [{"name": "y"} | tensor]}
    (tmp_path / "op.json").write_text(json.dumps([{"op": "Positives"} | sides]))
    printed = shell(
        f"""msopgen gen -i op.json -c ai_core-Ascend910B3,ai_core-ascend310b -f pytorch -out op
        cp -r '{FIXTURES}/computed_shape/'* op
        mv op/op_host/{{,_}}positives.cpp; msopgen gen -i op.json -c ai_core-ascend910b -m 1 -out op
        op/build.sh; op/build_out/custom_opp_*.run --install-path="$PWD"
        source vendors/customize/bin/set_env.bash; api=vendors/customize/op_api
        g++ op/caller.cpp -I$api/include -L$api/lib -lcust_opapi -lnnopbase
        ./a.out; HOSTCORE_CHIP=Ascend310B1 ./a.out""",
        cwd=tmp_path,
    )
    assert printed.splitlines()[-2:] == ["rank 1, length 2: 4 7", "rank 1, length 1: 7 -1"]
    tiling = hostcore.succeeds("tiling", tmp_path / "vendors/customize", "--shape", "8", env=cache)
    assert "Ascend910B3" in tiling

    shell(
        """OPS_PROJECT_NAME=aclnnInner OPS_PROTO_SEPARATE=1 \\
        op_build op/build_out/autogen/libascend_all_ops.so inner""",
        cwd=tmp_path,
    )
    header = (tmp_path / "inner/aclnnInner_positives.h").read_text()
    assert "aclnnInnerPositivesGetWorkspaceSize(" in header
    assert (tmp_path / "inner/positives_proto.cpp").exists()
    assert not list((tmp_path / "inner").glob("aclnn_*"))
