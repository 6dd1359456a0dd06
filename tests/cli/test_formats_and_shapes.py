"""Formats, and outputs whose shape is guessed or computed, in operator projects."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

FORMATS = Path(__file__).parent / "projects/formats"
STRIDED = Path(__file__).parent / "projects/strided"
POSITIVES = [Path(__file__).parent / "projects/computed_shape"]
NCHW, NHWC, NZ = 0, 1, 29


def seen(format, origin_rank, storage_rank):
    return format * 10100 + origin_rank * 10 + storage_rank


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOSTCORE_PYTHON", sys.executable)


@pytest.fixture
def describe(hostcore):
    """Runs Describe on inputs of these shapes. Returns the process, and z if it was written."""

    def call(shapes, *options):
        inputs = []
        for index, shape in enumerate(shapes):
            np.save(f"in{index}.npy", np.zeros(shape, np.int32))
            inputs += ["--in", f"in{index}.npy"]
        Path("z.npy").unlink(missing_ok=True)
        result = hostcore("run", FORMATS, *inputs, "--out", "z.npy", *options)
        return result, np.load("z.npy") if Path("z.npy").exists() else None

    return call


def test_a_format_picks_the_combination_and_the_output_follows(describe):
    shape = (1, 2, 3, 4)
    assert describe([shape])[1].flat[0] == seen(NCHW, 4, 4)
    assert describe([shape], "--format", "x=nhwc")[1].flat[0] == seen(NHWC, 4, 4)
    blocked = ["--format", "x=FRACTAL_NZ:3,8"]
    assert "shape of its blocks" in describe([shape], *blocked)[0].stderr
    assert describe([shape], *blocked, "--out-shape", "1,2,3,4")[1].flat[0] == seen(NZ, 2, 4)
    assert "takes x as NCHW, not HWCN" in describe([shape], "--format", "x=HWCN")[0].stderr
    assert "only x, k, v, z" in describe([shape], "--format", "y=ND")[0].stderr


def test_a_listed_format_reaches_the_kernel_and_the_case_folder(hostcore):
    tensor = {"type": "int32", "format": ["NHWC", "FRACTAL_NZ"], "shape": [1, 1, 16, 8]}
    tensor["ori_shape"] = [9, 7]
    case = {"case_name": "a", "input_desc": [tensor, *[{"type": "UNDEFINED"}] * 2]}
    Path("cases.json").write_text(json.dumps(case | {"output_desc": [tensor]}))
    hostcore.succeeds("gen", FORMATS, "--cases", "cases.json")
    for name, expected in (("a_1", seen(NHWC, 4, 4)), ("a_2", seen(NZ, 2, 4))):
        hostcore.succeeds("run", FORMATS, "--in", name)
        for file in ("golden.bin", "output_z.bin"):
            assert np.fromfile(f"{name}/output/{file}", np.int32).tolist() == [expected] * 128


def test_aclnn_gives_a_blocked_tensor_its_storage_shape(hostcore, tmp_path):
    hostcore.succeeds("build", FORMATS, "-o", "out")
    flags = ["-Iout/include", "-Lout/lib", "-lcust_opapi", f"-Wl,-rpath,{tmp_path}/out/lib"]
    hostcore.succeeds("cc", FORMATS / "caller.cpp", "-o", "caller", *flags)
    assert subprocess.check_output("./caller", text=True).split() == [str(seen(NZ, 2, 4))] * 2


def test_a_copied_shape_that_a_broadcast_outgrows_is_an_error(describe):
    by_x = ["--attr", "way=by_x"]
    for shapes, options in (([(1, 5), (3, 5)], by_x), ([(4, 1), (4, 1), (6,)], [])):
        result, z = describe(shapes, *options)
        assert (result.returncode, z) == (2, None)
        assert "the inputs broadcast to" in result.stderr and "--out-shape" in result.stderr
    assert describe([(1, 5), (3, 5)], "--out-shape", "3,5")[1].shape == (3, 5)


def test_only_an_operator_that_proves_its_copied_shape_runs_on_larger_inputs(describe):
    def outcome(way, width):
        result, z = describe([(1, width), (3, width), (3, width)], "--attr", f"way={way}")
        return result.returncode, None if z is None else z.shape, "broadcast" in result.stderr

    assert outcome("attends", 64) == (0, (1, 64), False)
    # One takes every input for as small as x. The others store the broadcast, within z's padding
    # or past it.
    assert outcome("by_x", 64) == outcome("by_k", 5) == (2, None, True)
    assert outcome("by_k", 64)[:2] == (1, None)


def test_ignore_contiguous_passes_interleaved_views_as_they_lie(hostcore, tmp_path):
    hostcore.succeeds("build", STRIDED, "-o", "out")
    flags = ["-Iout/include", "-Lout/lib", "-lcust_opapi", f"-Wl,-rpath,{tmp_path}/out/lib"]
    hostcore.succeeds("cc", STRIDED / "caller.cpp", "-o", "caller", *flags)
    expected = np.arange(24).reshape(4, 6)
    expected[:, [0, 3]] = expected[:, [3, 0]]
    assert subprocess.check_output("./caller", text=True).split() == list(map(str, expected.flat))


def test_an_opdef_may_ask_for_a_launch_on_empty_outputs(describe):
    assert "nothing to fill" in describe([(0, 3)])[0].stdout


def test_a_key_that_an_attribute_selects_is_swept_like_any_other(hostcore):
    result = hostcore("check", FORMATS, "--shape", "N", "--dim", "N=8..400:7", "--no-lines")
    assert result.returncode == 1
    assert "--only --shape 302 --dtype int32 --attr way=slips" in result.stderr


def test_a_computed_shape_is_the_outputs(hostcore):
    np.save("x.npy", np.array([4, -1, 0, 7, -3], np.int32))
    hostcore.succeeds("run", *POSITIVES, "--in", "x.npy", "--out", "y.npy")
    assert np.load("y.npy").tolist() == [4, 7]

    Path("right.py").write_text("def reference(x):\n    return x[x > 0]\n")
    Path("short.py").write_text("def reference(x):\n    return x[x > 50]\n")
    test = ["test", *POSITIVES, "--only", "--shape", 40, "--reference"]
    hostcore.succeeds(*test, "right.py")
    assert "its shape is" in hostcore(*test, "short.py").stderr
    for options in ([], ["--reference", "right.py"]):
        hostcore.succeeds("gen", *POSITIVES, "--shape", 40, "--dir", "case", *options)
        hostcore.succeeds("run", *POSITIVES, "--in", "case")
        hostcore.succeeds("compare", "case")
        x = np.fromfile("case/input/input_x.bin", np.int32)
        assert np.fromfile("case/output/golden.bin", np.int32).tolist() == x[x > 0].tolist()
