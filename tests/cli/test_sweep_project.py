"""`check`, `test`, `gen` and `gdb` on an operator with unlike inputs and two tiling keys."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/add_rms_norm"
REFERENCE = ["--reference", EXAMPLE / "reference.py"]
SHAPES = ["--shape", "5,40", "--shape", "5,40", "--shape", "40"]
# Under key 1 the scale is wrong in the last of several rows, and under key 2 the cores race.
MISTAKES = {
    "norm.Scale(y, start, gamma, 0, columns, scale);": "norm.Scale(y, start, gamma, 0, columns, "
    "row > 1 && row + 1 == data.rows ? 1.01F * scale : scale);",
    "      float squares = 0;\n": "      float squares = 0;\n      norm.KeepRstd(rstd, 0, 1);\n"
    "      if (data.epsilon < 0) {\n        squares = data.epsilon;  // never\n      }\n",
}


@pytest.fixture(autouse=True)
def python(monkeypatch):
    monkeypatch.setenv("HOSTCORE_PYTHON", sys.executable)


@pytest.fixture(scope="module")
def wrong(tmp_path_factory):
    project = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("wrong") / "project")
    kernel = project / "op_kernel/add_rms_norm.cpp"
    source = kernel.read_text()
    for right, mistake in MISTAKES.items():
        assert right in source
        source = source.replace(right, mistake)
    kernel.write_text(source)
    return project


def line_of(file, text):
    return next(n for n, line in enumerate(file.read_text().splitlines(), 1) if text in line)


def test_a_mistake_under_either_key_is_found_and_shrunk_with_no_shape_given(
    hostcore, wrong, tmp_path
):
    result = hostcore("test", wrong, *REFERENCE, "--junit", tmp_path / "a.xml", "--json")
    assert result.returncode == 1, result.stderr
    report = json.loads(result.stdout)
    commands = {
        each["id"]: shlex.split(each["notes"][-1].split("smallest: hostcore ")[1])
        for each in reversed(report["findings"])  # so that the first of each kind counts
    }
    smallest = {
        id: np.prod(json.loads(f"[{words[words.index('--shape') + 1]}]"))
        for id, words in commands.items()
    }
    assert (smallest["numerics"], smallest["core-race"]) == (3, 2 * 4097)
    assert (
        "y differs from the reference under tiling key 1" in hostcore(*commands["numerics"]).stderr
    )
    never = line_of(wrong / "op_kernel/add_rms_norm.cpp", "// never")
    assert [(each["first"], each["last"]) for each in report["linesNeverRun"]] == [(never, never)]
    suite = ElementTree.parse(tmp_path / "a.xml").find("testsuite")
    assert (
        len(suite.findall("testcase/failure"))
        == int(suite.get("failures"))
        == report["failedCases"]
    )


def test_fixed_shapes_say_which_key_never_ran_and_named_ones_reach_it(hostcore, wrong):
    assert "keys that never ran: 2" in hostcore.succeeds("check", wrong, *SHAPES, "--no-lines")
    named = [
        "--shape",
        "M,2*N",
        "--shape",
        "M\N{FULLWIDTH COMMA}2*N",
        "--shape",
        "2*N",
        "--dim",
        "M=1,4",
        "--dim",
        "N=8,3000",
    ]
    result = hostcore("check", wrong, *named, "--no-lines")
    assert result.returncode == 1
    assert "--shape 4,6000 --shape 4,6000 --shape 6000" in result.stderr


def test_each_output_has_its_own_criterion(hostcore, wrong):
    command = ["test", wrong, *REFERENCE, *SHAPES, "--only", "--rtol", "1e-5", "--atol", "1e-5"]
    assert hostcore(*command, "--rtol", "rstd=0.02").returncode == 1
    hostcore.succeeds(*command, "--rtol", "y=0.02")
    assert "only y, rstd, x" in hostcore.refuses(*command, "--rtol", "z=0.02")


def test_gen_gives_a_project_ordinary_values_and_no_golden_from_a_race(hostcore, wrong, tmp_path):
    ranges = ["--min", "gamma=1", "--max", "gamma=2"]
    hostcore.succeeds("gen", wrong, *SHAPES, *ranges, "--npy", "--dir", tmp_path / "a")
    gamma, x1 = (np.load(tmp_path / f"a/input/input_{name}.npy") for name in ("gamma", "x1"))
    assert 1 <= gamma.min() <= gamma.max() <= 2 and -10 <= x1.min() < -9
    long_rows = [shape.replace("40", "5000") for shape in SHAPES]
    result = hostcore("gen", wrong, *long_rows, "--dir", tmp_path / "b")
    assert (result.returncode, (tmp_path / "b").exists()) == (1, False)
    assert "[core-race]" in result.stderr
    assert "NaN" in hostcore.refuses(
        "gen", wrong, *SHAPES, "--set", "epsilon=-1e6", "--dir", tmp_path / "b"
    )


def test_a_refusal_names_the_shapes_and_the_line(hostcore, wrong):
    error = hostcore("tiling", wrong, *SHAPES[:-1], 41).stderr
    line = line_of(wrong / "op_host/add_rms_norm.cpp", "!= columns") + 1
    assert re.search(
        rf"gamma float32 \(41\): it returns GRAPH_FAILED at \S+add_rms_norm.cpp:{line}$", error
    )


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_on_a_core_and_at_a_finding_and_shows_tensors(hostcore, wrong):
    kernel = wrong / "op_kernel/add_rms_norm.cpp"
    script = [
        f"break add_rms_norm.cpp:{line_of(kernel, 'Store(x, offset')} if $core() == 2",
        "run",
        "print offset",
        "print sum_",
        "delete",
        "break hostcore_finding",
        "continue",
        "print $core()",
    ]
    long_rows = [shape.replace("40", "5000") for shape in SHAPES]
    program = [
        hostcore.path,
        "check",
        wrong,
        "--only",
        "--debug",
        *long_rows,
        "--min",
        "1.25",
        "--max",
        "1.25",
    ]

    def debug(commands):
        return hostcore(
            "gdb",
            "-nx",
            "-batch",
            *(word for each in commands for word in ("-ex", each)),
            "--args",
            *program,
        )

    result = debug(script[:4])
    assert "$1 = 10000" in result.stdout, result.stdout + result.stderr
    assert "LocalTensor<float> of 12288 = {2.5, 2.5," in result.stdout
    result = debug([script[5], "run", script[7]])
    assert re.search(r"^#\d+ .*RowNorm::Store.*add_rms_norm.cpp", result.stdout, re.M), (
        result.stdout
    )
    assert "$1 = 1" in result.stdout


def test_a_weight_with_no_telling_name_is_still_swept_on_many_rows(hostcore, tmp_path):
    # The tiling function now takes a longer weight too, so one row fits with all shapes alike.
    project = shutil.copytree(EXAMPLE, tmp_path / "project")
    host = project / "op_host/add_rms_norm.cpp"
    host.write_text(host.read_text().replace('"gamma"', '"p"').replace("!= columns", "< columns"))
    fixed = ["--dim", "N=8", "--cores", 2, "--ub", 65536, "--no-lines"]
    assert "p (N), at rank 1, 2, 3, 4" in hostcore.succeeds("check", project, *fixed)
