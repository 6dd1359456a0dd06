"""References, case lists and case folders, on the built-ins."""

import json
import shlex
import shutil
import sys
from xml.etree import ElementTree

import numpy as np
import pytest


def tensor(shape, **more):
    return {"format": ["ND"], "type": ["float16", "float"], "shape": shape, **more}


CASES = [
    {"case_name": "加法<1>", "input_desc": [tensor([3, 11], value_range=[[1, 2]])] * 2},
    {"case_name": "given", "input_desc": [tensor([2], value=[1, 2]), tensor([2], value=[10, 20])]},
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOSTCORE_PYTHON", sys.executable)
    (tmp_path / "sum.py").write_text(
        "def reference(x, y):\n    print('hi')\n    return x.astype('f8') + y\n"
    )
    text = json.dumps(CASES, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    (tmp_path / "cases.json").write_text(text, encoding="utf-8-sig")


def test_a_case_list_runs_against_a_reference_into_junit(hostcore):
    options = ["--cases", "cases.json", "--reference", "sum.py", "--junit", "a.xml"]
    assert hostcore.succeeds("test", "add", *options) == "add: 4 of 4 cases pass\n"
    names = [case.get("name") for case in ElementTree.parse("a.xml").iter("testcase")]
    assert names == ["加法<1>_1", "加法<1>_2", "given_1", "given_2"]


def test_a_mismatch_shrinks_along_a_named_dimension(hostcore, tmp_path):
    (tmp_path / "off.py").write_text(
        "def reference(x, y):\n    z = x + y\n    z[..., 20:] += 1\n    return z\n"
    )
    result = hostcore(
        "test",
        "add",
        "--reference",
        "off.py",
        "--shape",
        "2xN",
        "--dtype",
        "float32",
        "--dim",
        "N=4..64:4",
    )
    assert result.returncode == 1
    assert "--only --shape 2,24 --dtype float32 --reference off.py" in result.stderr


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1", "defines no function named reference"),
        ("def reference(:", "SyntaxError"),
        ("def reference(x, y):\n    return 1 // 0", "ZeroDivisionError at bad.py:2"),
        ("def reference(x, y):\n    return x, y", "gives 2 outputs, but add has 1"),
        ("import os\ndef reference(x, y):\n    os._exit(0)", "ended while it ran bad.py"),
    ],
)
def test_a_broken_reference_is_refused_with_its_cause(hostcore, tmp_path, source, cause):
    (tmp_path / "bad.py").write_text(source)
    assert cause in hostcore.refuses("test", "add", "--reference", "bad.py", "--shape", 8, "--only")


def test_a_reference_that_raises_fails_the_case_unless_it_declines(hostcore, tmp_path):
    command = ["test", "add", "--reference", "some.py", "--shape", "N", "--dim", "N=4,9,50"]
    command += ["--dtype", "float32"]
    for error, status in (("ValueError", 1), ("NotImplementedError", 1), ("SkipTest", 0)):
        (tmp_path / "some.py").write_text(
            "from unittest import SkipTest\ndef reference(x, y):\n"
            f"    if x.size > 4: raise {error}('too long')\n    return x + y\n"
        )
        result = hostcore(*command)
        assert result.returncode == status
        assert f"raises {error} at some.py:3: too long" in result.stdout + result.stderr
        assert ("--only --shape 9 " in result.stderr) == (status == 1)


def test_a_case_list_brings_its_own_functions(hostcore, tmp_path):
    (tmp_path / "st").mkdir()
    (tmp_path / "st/sums.py").write_text(
        "def calc_expect_func(y, x, z):\n"
        "    return [(x['value'] + y['value']).astype(z['dtype']).reshape(z['shape'])]\n"
        "def renamed(a, b, out):\n    return [a['value'] + b['value']]\n"
        "def wrong(x, y):\n    return [x['value'] - y['value']]\n"
    )
    cases = [
        CASES[1] | {"case_name": name or "usual", "calc_expect_func_file": f"sums.py{name}"}
        for name in ("", ":renamed", ":wrong")
    ]
    (tmp_path / "st/cases.json").write_text(json.dumps(cases))
    listed = ["add", "--cases", "st/cases.json"]
    result = hostcore("test", *listed)
    assert (result.returncode, "4 of 6 cases pass" in result.stdout) == (1, True)
    rerun = shlex.split(result.stderr.split("smallest: hostcore ")[1].splitlines()[0])
    assert "0 of 1 cases pass\n  failed: :wrong_1" in hostcore(*rerun).stdout
    hostcore.succeeds("test", *listed, "--reference", "sum.py")
    hostcore.succeeds("gen", *listed)
    assert np.fromfile(":wrong_2/output/golden.bin", np.float32).tolist() == [-9, -18]
    assert "give --reference" in hostcore.refuses("test", "add", "--cases", "cases.json")


def test_a_case_that_is_expected_to_fail_has_to(hostcore, tmp_path):
    for inputs, status in (([tensor([2]), tensor([3])], 0), ([tensor([2])] * 2, 1)):
        (tmp_path / "bad.json").write_text(json.dumps({"expect": "failed", "input_desc": inputs}))
        assert hostcore("check", "add", "--cases", "bad.json").returncode == status


def test_listed_values_have_their_distribution(hostcore, tmp_path):
    deviations = {"uniform": 6 / 12**0.5, "normal": 1, "beta": 6 / 20**0.5}
    deviations |= {"triangular": 6 / 24**0.5, "laplace": 0.5 * 2**0.5}
    names = [*deviations, "relu", "sigmoid", "tanh", "softmax"]
    x = {"type": "float", "shape": [200, 100], "value_range": [-2, 4], "data_distribute": names}
    (tmp_path / "all.json").write_text(json.dumps({"case_name": "c", "input_desc": [x]}))
    hostcore.succeeds("gen", "ceil", "--cases", "all.json", "--edges", "none", "--npy")
    values = {name: np.load(f"c_{n}/input/input_x.npy") for n, name in enumerate(names, 1)}
    for name, deviation in deviations.items():
        assert values[name].min() >= -2 and values[name].max() <= 4
        assert (values[name].mean(), values[name].std()) == pytest.approx((1, deviation), rel=0.04)
    uniform = values["uniform"].astype(np.float64)
    for name, expected in (
        ("relu", np.maximum(uniform, 0)),
        ("sigmoid", 1 / (1 + np.exp(-uniform))),
        ("tanh", np.tanh(uniform)),
        ("softmax", np.exp(uniform) / np.exp(uniform).sum(-1, keepdims=True)),
    ):
        np.testing.assert_allclose(values[name], expected, rtol=1e-6)


def test_gen_refuses_a_kernels_options_where_none_runs(hostcore):
    for option in (["--mode", "fast"], ["--fail-on-warnings"]):
        error = hostcore.refuses("gen", "add", "--shape", 8, "--reference", "sum.py", *option)
        assert f"leave out {option[0]}" in error


def test_a_broken_case_list_names_the_case(hostcore, tmp_path):
    (tmp_path / "bad.json").write_text('[{"case_name": "one", "input_desc": [{"type": "float"}]}]')
    assert "in one: key 'shape' not found" in hostcore.refuses(
        "check", "add", "--cases", "bad.json"
    )


def test_a_case_folder_is_generated_run_and_compared_whole(hostcore, tmp_path):
    hostcore.succeeds(
        "gen", "add", "--cases", "cases.json", "--reference", "sum.py", "--dir", "all"
    )
    assert np.fromfile("all/given_2/output/golden.bin", np.float32).tolist() == [11, 22]
    assert hostcore("compare", "all/given_2").returncode == 1
    hostcore.succeeds("run", "add", "--in", "all/given_2")
    assert "1 of 1 files match" in hostcore.succeeds("compare", "all/given_2")

    # A copy of the golden beside the dump must not be what is judged.
    dump = shutil.copytree("all/given_2/output", tmp_path / "dump")
    np.array([11, 22.5], np.float32).tofile(dump / "output_z.bin")
    result = hostcore("compare", dump, "all/given_2")
    assert (result.returncode, "22.5" in result.stdout) == (1, True)
    hostcore.succeeds("compare", dump, "all/given_2", "--atol", "z=0.5")


def test_two_folders_are_paired_by_name_and_a_missing_file_fails(hostcore, tmp_path):
    for side in "ae":
        (tmp_path / side).mkdir()
        np.save(f"{side}/y.npy", np.arange(4.0))
    hostcore.succeeds("compare", "a", "e")
    assert "--attr takes two files" in hostcore.refuses("compare", "a", "e", "--attr", "eps=1")
    np.save("e/rstd.npy", np.ones(2))
    report = json.loads(hostcore("compare", "a", "e", "--json").stdout)
    assert (report["passed"], report["missing"]) == (False, ["e/rstd.npy"])


@pytest.mark.parametrize("values", [[], [np.nan] * 99 + [1]])
def test_an_empty_or_nan_golden_passes_only_on_request(compare, values):
    array = np.array(values, np.float32)
    assert compare(array, array)["vacuous"]
    assert compare(array, array, "--allow-vacuous")["passed"]


@pytest.mark.parametrize("name", ["y.csv", "y.PT", "y.npz"])
def test_an_output_is_not_written_under_another_formats_name(hostcore, tmp_path, name):
    np.save("x.npy", np.ones(4, np.float32))
    assert "name it .npy" in hostcore.refuses("run", "ceil", "--in", "x.npy", "--out", name)
    assert not (tmp_path / name).exists()


def test_a_report_that_cannot_be_written_fails_the_command(hostcore):
    result = hostcore(
        "check", "add", "--shape", "8", "--only", env={"HOSTCORE_REPORT": "no/such.json"}
    )
    assert (result.returncode, "cannot write" in result.stderr) == (2, True)


def test_a_dimension_is_refused_where_nothing_varies(hostcore):
    assert "--dim" in hostcore.refuses("check", "add", "--only", "--shape", "8", "--dim", "N=4")
