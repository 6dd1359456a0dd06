"""Operator projects through `run`, `tiling` and `build`. The builds share the session's cache."""

import json
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CONTEST = Path(__file__).parent / "projects/contest"
LIBRARY = Path(__file__).parent / "projects/library"
SLOPPY = Path(__file__).parent / "projects/sloppy"
X = np.arange(15, dtype=np.int32).reshape(3, 5)


@pytest.fixture
def run(hostcore, tmp_path):
    """Runs a project on arrays. Returns the process and the outputs that it wrote."""

    def call(project, inputs, *options, outputs=1):
        arguments = []
        for index, array in enumerate(inputs):
            np.save(tmp_path / f"in{index}.npy", array)
            arguments += ["--in", tmp_path / f"in{index}.npy"]
        paths = [tmp_path / f"out{index}.npy" for index in range(outputs)]
        for path in paths:
            path.unlink(missing_ok=True)
            arguments += ["--out", path]
        result = hostcore("run", project, *arguments, *options)
        return result, [np.load(path) for path in paths if path.exists()]

    return call


def test_the_ceil_project_matches_numpy_and_the_built_in_tiling(hostcore, run):
    project = f"{EXAMPLES}/builtin_operators:Ceil"
    x = np.random.default_rng(1).uniform(-9, 9, (1, 660)).astype(np.float16)
    result, outputs = run(project, [x], "--cores", 4)
    assert result.returncode == 0, result.stderr
    assert outputs[0].tobytes() == np.ceil(x).tobytes()
    options = ["--shape", "1,660", "--dtype", "float16", "--cores", 4, "--json"]
    own, built_in = (
        json.loads(hostcore.succeeds("tiling", op, *options)) for op in (project, "ceil")
    )
    assert own["blockDim"] == 4
    assert own["tilingData"].items() >= built_in["tilingData"].items()


def test_a_folder_of_several_operators_lists_them(hostcore):
    assert "Add, Ceil" in hostcore.refuses("tiling", EXAMPLES / "builtin_operators", "--shape", 8)
    assert "no operator Sub" in hostcore.refuses("tiling", f"{EXAMPLES}/builtin_operators:Sub")


def test_an_optional_input_may_be_left_out(run):
    x, y = np.random.default_rng(2).uniform(-9, 9, (2, 3, 1001)).astype(np.float32)
    for inputs, expected in (
        ([x, y], x * np.float32(0.25) + y),
        ([x], x * np.float32(0.25)),
    ):
        result, outputs = run(
            EXAMPLES / "operator_project",
            inputs,
            "--attr",
            "alpha=0.25",
            "--mode",
            "check",
        )
        assert result.returncode == 0, result.stderr
        np.testing.assert_array_equal(outputs[0], expected)
    result, outputs = run(EXAMPLES / "operator_project", [x], "--tiling-key", 3)
    assert (result.returncode, outputs) == (1, [])
    assert "branches only for 1, 2" in result.stderr


def test_tiling_shows_nested_fields_and_the_chosen_platform(hostcore):
    options = [
        "--shape",
        "3,5",
        "--cores",
        6,
        "--ub",
        4096,
        "--attr",
        "amount=-7",
        "--json",
    ]
    plan = json.loads(hostcore.succeeds("tiling", SLOPPY, *options))
    data = plan["tilingData"]
    assert (data["flag"], data["dims"], data["ub"], data["length"]) == (
        6,
        [3, 5, -1],
        4096,
        15,
    )
    assert data["inner"] == {"amount": -7}


def test_an_in_place_output_starts_as_the_input_and_a_guessed_shape_is_refused(run):
    result, outputs = run(SLOPPY, [X], outputs=2)
    assert (result.returncode, outputs) == (2, [])
    assert "infers no shape for before; give the outputs' shapes with --out-shape" in result.stderr
    result, outputs = run(SLOPPY, [X], "--set", "inner.amount=4", "--out-shape", "3,5", outputs=2)
    assert result.returncode == 0, result.stderr
    np.testing.assert_array_equal(outputs[0], X + 4)
    assert outputs[1].tobytes() == X.astype(np.float32).tobytes()


def test_captured_tiling_bytes_replace_the_tiling_functions(run, tmp_path):
    capture = tmp_path / "tiling.bin"
    capture.write_bytes(struct.pack("<B7xi4x3h2xQI4x", 0, 100, 0, 0, 0, 0, 15))
    result, outputs = run(SLOPPY, [X], "--tiling", capture, "--out-shape", "3,5", outputs=2)
    assert result.returncode == 0, result.stderr
    np.testing.assert_array_equal(outputs[0], X + 100)
    capture.write_bytes(bytes(16))
    result, _ = run(SLOPPY, [X], "--tiling", capture, outputs=2)
    assert result.returncode == 2
    assert "has 16 bytes, but TilingData has 40" in result.stderr


def division_line(source=SLOPPY / "op_host/bump.cpp"):
    lines = source.read_text().splitlines()
    return 1 + next(index for index, line in enumerate(lines) if "the division" in line)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--attr", "mistake=fail"], "GRAPH_FAILED"),
        (
            ["--attr", "mistake=divide"],
            f"divides by zero at {SLOPPY}/op_host/bump.cpp:{division_line()}",
        ),
        (["--attr", "mistake=matmul"], "GetTiling gave -1: SetFixSplit's 40 must be a multiple"),
        (["--attr", "mistake=small"], "needs 40 bytes, but its buffer has 8"),
        (["--attr", "mistake=size"], "saves 40 bytes, but SetDataSize gives 8"),
        (["--attr", "mistake=overrun"], "overruns the tiling buffer"),
        (["--attr", "mistake=null"], "crashes on a bad address"),
        (["--attr", "mistake=throw"], "no such tile"),
        (["--attr", "mistake=no blocks"], "leaves blockDim at 0"),
        (["--attr", "amount=1.5"], "takes whole numbers"),
        (["--attr", "size=1"], "it has amount, mistake"),
        (["--dtype", "float16"], "allows (int32 -> int32, float32)"),
        (["--set", "flag=256"], "256 does not fit flag"),
        (["--set", "dims[3]=1"], "dims[0..2]"),
        (["--define", "NO_SUCH=1"], "mentions the macro NO_SUCH"),
        (["--tile", "64"], "--set changes a field"),
    ],
)
def test_a_bad_tiling_or_request_is_refused_with_its_cause(hostcore, options, cause):
    result = hostcore("tiling", SLOPPY, "--shape", "3,5", *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr.splitlines()[-1]


def test_a_tiling_key_picks_the_struct_registered_for_it(run):
    x = np.random.default_rng(4).random((3, 300)) < 0.5
    result, outputs = run(CONTEST, [x], "--out-shape", 3)
    assert result.returncode == 0, result.stderr
    np.testing.assert_array_equal(outputs[0], x.sum(axis=1))
    assert "the OpDef lists only ascend310b, ascend310p" in result.stderr


def test_a_shape_copied_from_the_input_is_doubted_only_with_cause(run):
    x = X.astype(np.int64)
    result, outputs = run(CONTEST, [x])
    assert (result.returncode, outputs) == (1, [])
    assert "only the first 3 of the 15 elements of y" in result.stderr
    result, outputs = run(CONTEST, [np.array([[7], [0], [0], [0]])])
    assert outputs[0].ravel().tolist() == [7, 0, 0, 0]
    assert "warning" not in result.stderr


def test_a_kernel_that_divides_by_zero_or_crashes_says_so(run):
    source = CONTEST / "op_kernel/row_sum.cpp"
    result, outputs = run(CONTEST, [X.astype(np.int64)], "--attr", "divisor=0")
    assert (result.returncode, outputs) == (1, [])
    line = division_line(source)
    assert f"{source}:{line}: error: an integer is divided by zero" in result.stderr
    result, outputs = run(CONTEST, [X.astype(np.int64)], "--attr", "divisor=-1")
    assert "row_sum.cpp:15" in result.stderr
    assert (result.returncode, outputs) == (1, [])
    assert "kernel row_sum, core 0" in result.stderr or "Sanitizer" in result.stderr


def test_a_kernel_function_that_returns_no_value_is_a_fault(run):
    result, outputs = run(CONTEST, [X.astype(np.int64)], "--attr", "divisor=99")
    assert (result.returncode, outputs) == (1, [])
    assert "row_sum.cpp:3: error: this function ends without returning a value" in result.stderr


def test_a_template_kernel_takes_a_list_and_a_value_dependent_input(hostcore, run, tmp_path):
    x = np.random.default_rng(3).integers(-99, 99, (3, 40), dtype=np.int32)
    inputs = [*x, np.array([3, 35], dtype=np.int64)]
    result, outputs = run(LIBRARY, inputs, "--attr", "step=10")
    assert result.returncode == 0, result.stderr
    np.testing.assert_array_equal(outputs[0], -x.sum(axis=0)[3:35:10])

    files = ["--in", tmp_path / "in0.npy", "--in", tmp_path / "in3.npy"]
    plan = json.loads(hostcore.succeeds("tiling", LIBRARY, *files, "--attr", "step=10", "--json"))
    assert (plan["tilingData"]["cores"], plan["tilingData"]["count"]) == (48, 4)
    assert plan["tilingData"]["weights"] == [0.5, -2]
    for options, cause in [
        ([], "needs the attribute step"),
        (["--attr", "step=7"], "does not allow STEP = 7"),
        (
            ["--attr", "step=2"],
            "<int32_t, 2, 1>, which no ASCENDC_TPL_ARGS_SEL selects",
        ),
    ]:
        assert cause in run(LIBRARY, inputs, *options)[0].stderr


def test_a_caller_links_to_the_generated_aclnn_entry_points(hostcore, tmp_path):
    built = tmp_path / "built"
    hostcore.succeeds("build", LIBRARY, "-o", built)
    moved = built.rename(tmp_path / "moved")
    flags = [
        f"-I{moved}/include",
        f"-L{moved}/lib",
        f"-Wl,-rpath,{moved}/lib",
        "-lcust_opapi",
        "-O0",
    ]
    hostcore.succeeds("cc", LIBRARY / "caller.cpp", "-o", tmp_path / "caller", *flags)
    printed = subprocess.run(
        [tmp_path / "caller"], capture_output=True, text=True, check=True
    ).stdout
    assert dict(line.split() for line in printed.splitlines()) == {
        "null": "161001",
        "overlong": "161002",
        "refused": "561002",
        "unbuilt": "561003",
        "prepared": "0",
        "ran": "0",
        "again": "161002",
        "stale": "161002",
        "synchronised": "0",
        "y": ",".join(str(-(i + 2 * i + 1)) for i in (2, 12, 22)),
    }


def test_the_cache_builds_once_under_concurrent_use_and_follows_a_header(hostcore, tmp_path):
    project = shutil.copytree(SLOPPY, tmp_path / "a project")

    def tile(_=None):
        return hostcore(
            "tiling",
            project,
            "--shape",
            "3,5",
            env={"HOSTCORE_CACHE": tmp_path / "cache"},
        )

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(tile, range(4)))
    assert [result.returncode for result in results] == [0] * 4
    assert (
        sum(
            line.startswith("building") for result in results for line in result.stderr.splitlines()
        )
        == 1
    )
    assert "building" not in tile().stderr

    header = project / "op_host/bump_tiling.h"
    header.write_text('#error broken on purpose\n#include "absent.h"\n')
    broken = tile()
    assert broken.returncode == 2
    assert "bump_tiling.h:2" in broken.stderr
    assert "absent.h" in broken.stderr
    assert not list((tmp_path / "cache").glob("*.partial"))
