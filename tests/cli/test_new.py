"""`hostcore new`, and msopgen, which writes the same project."""

import json
import runpy

import numpy as np
import pytest

DESCRIPTION = [
    {
        "op": "RMSMix",
        "input_desc": [
            {"name": "x", "param_type": "required", "format": ["ND"], "type": ["fp16"]},
            {"name": "default", "param_type": "optional", "format": "ND", "type": "FLOAT"},
        ],
        "output_desc": [
            {"name": "y", "param_type": "required", "format": ["ND"], "type": ["half"]},
            {"name": "count", "param_type": "required", "format": ["ND"], "type": ["int64"]},
        ],
        "attr": [
            {"name": "eps", "param_type": "optional", "type": "float", "default_value": "0.25"},
            {"name": "keep", "param_type": "optional", "type": "bool", "default_value": "True"},
            {"name": "axes", "param_type": "optional", "type": "list_int", "default_value": [1, 2]},
            {"name": "mode", "param_type": "optional", "type": "string", "default_value": 'a"b'},
        ],
    }
]


def describe(folder, text):
    (folder / "op.json").write_text(text)
    return folder / "op.json"


def files_of(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"fp16"', '"fp17"', "RMSMix: x: unknown type 'fp17'"),
        ('"RMSMix"', '"../Mix"', "'../Mix' is not a name"),
        ('"count"', '"y"', "y is described twice"),
        ('["half"]', "[]", "y has 0 types"),
        ('"list_int"', '"tensor"', "axes: unknown attribute type"),
        ("[1, 2]", "[1.5]", "not a whole number"),
        ('"output_desc"', '"outputs"', "output_desc"),
        ("}]}]", "}]}", "parse error"),
    ],
)
def test_a_bad_description_is_refused_and_writes_nothing(hostcore, tmp_path, old, new, cause):
    description = describe(tmp_path, json.dumps(DESCRIPTION).replace(old, new))
    assert cause in hostcore.refuses("new", description, "-o", tmp_path / "op")
    assert not (tmp_path / "op").exists()


def test_a_bom_and_crlf_change_nothing(hostcore, tmp_path):
    text = json.dumps(DESCRIPTION, indent=1)
    for name, variant in (("clean", text), ("saved", "\ufeff" + text.replace("\n", "\r\n"))):
        hostcore.succeeds("new", describe(tmp_path, variant), "-o", tmp_path / name)
    assert files_of(tmp_path / "clean") == files_of(tmp_path / "saved")


def test_neither_command_overwrites_sources(hostcore, tmp_path):
    description = describe(tmp_path, json.dumps(DESCRIPTION))
    kernel = tmp_path / "op/op_kernel/rms_mix.cpp"
    kernel.parent.mkdir(parents=True)
    kernel.write_text("mine")
    assert "not an empty folder" in hostcore.refuses("new", description, "-o", tmp_path / "op")
    options = ("-i", description, "-c", "ai_core-ascend910b", "-out", tmp_path / "op")
    hostcore.succeeds("exec", "msopgen", "gen", *options)
    assert kernel.read_text() == "mine"
    assert "OP_ADD(RMSMix)" in (tmp_path / "op/op_host/rms_mix.cpp").read_text()


@pytest.mark.slow
def test_a_new_project_runs_and_builds_its_package(hostcore, tmp_path):
    project = tmp_path / "op"
    hostcore.succeeds("new", describe(tmp_path, json.dumps(DESCRIPTION)), "-o", project)
    x = np.random.default_rng(0).normal(size=(3, 4099)).astype(np.float16)
    np.save(tmp_path / "x.npy", x)
    outputs = ("--out", "y.npy", "--out", "count.npy")
    hostcore.succeeds("run", project, "--in", "x.npy", *outputs, "--mode", "check", cwd=tmp_path)
    y, count = runpy.run_path(project / "reference.py")["reference"](x, None, eps=0.25)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), y)
    np.testing.assert_array_equal(np.load(tmp_path / "count.npy"), count)

    hostcore.succeeds("exec", "bash", project / "build.sh")
    assert list(project.glob("build_out/custom_opp_*.run"))
    header = (project / "build_out/autogen/aclnn_rms_mix.h").read_text()
    for parameter in ("aclTensor* x,", "* defaultOptional,", "double eps,", "aclTensor* countOut,"):
        assert parameter in header
    table = (project / "build_out/autogen/aic-ascend910b-ops-info.ini").read_text().splitlines()
    assert {
        "input1.dtype=float32",
        "input1.paramType=optional",
        "attr.list=eps,keep,axes,mode",
        "attr_eps.defaultValue=0.25",
        "attr_keep.defaultValue=true",
        "attr_axes.defaultValue=[1,2]",
        'attr_mode.defaultValue=a"b',
        "opFile.value=rms_mix",
    } <= set(table)
