"""`hostcore tiling` on the built-in operators."""

import json
import struct

import numpy as np
import pytest

EXAMPLE = ["--cores", 4, "--ub", 768, "--buffers", 1]
# 660 halves fill 42 blocks of 16, and 42 = 4 * 10 + 2; a tile is 768 / 3 streams / 2 bytes.
FIELDS = {
    "smallCoreDataNum": 160,
    "bigCoreDataNum": 176,
    "finalBigTileNum": 2,
    "finalSmallTileNum": 2,
    "tileDataNum": 128,
    "smallTailDataNum": 32,
    "bigTailDataNum": 48,
    "tailBlockNum": 2,
}


@pytest.mark.parametrize(
    ("shape", "dtype", "chip"),
    [
        ("1,660", "float16", "Ascend910B1"),
        ("1x660", "half", "ascend910b1"),
        ("(1, 660)", "fp16", "ASCEND910B1"),
        ("[1, 660]", "DT_FLOAT16", "910b1"),
    ],
)
def test_every_spelling_gives_the_worked_example(hostcore, shape, dtype, chip):
    options = ["--shape", shape, "--dtype", dtype, "--chip", chip, *EXAMPLE, "--json"]
    plan = json.loads(hostcore.succeeds("tiling", "add", *options))
    assert plan["blockDim"] == 4
    assert plan["tilingData"] == FIELDS
    assert bytes.fromhex(plan["tilingBytes"]) == struct.pack("<8I", *FIELDS.values())


def test_input_files_stand_for_shape_and_dtype(hostcore, tmp_path):
    x = tmp_path / "x.npy"
    np.save(x, np.zeros((1, 660), np.float16))
    text = hostcore.succeeds("tiling", "add", "--in", x, "--in", x, *EXAMPLE, "--json")
    assert json.loads(text)["tilingData"] == FIELDS


def test_the_picture_shows_each_core_and_the_budget(hostcore):
    text = hostcore.succeeds("tiling", "add", "--shape", "1,660", "--dtype", "half", *EXAMPLE)
    cores = [
        line.replace("=", "").split() for line in text.splitlines() if line.startswith("  core")
    ]
    assert cores[1] == ["core", "1", "big", "[176,", "352)", "|", "128", "|", "48", "|"]
    assert cores[3] == ["core", "3", "small", "[512,", "672)", "|", "128", "|", "32", "|"]
    assert "3 streams x 1 buffer x 256 bytes" in text


@pytest.mark.parametrize("shape", ["0", "()", "17", "100000000001"])
def test_the_picture_fits_a_screen_at_any_size(hostcore, shape):
    lines = hostcore.succeeds("tiling", "ceil", "--shape", shape, "--dtype", "float").splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--shape", "8", "--chip", "Ascend1"], "Ascend1"),
        (["--shape", "8", "--ub", "64"], "UB has 64"),
        (["--shape", "8", "--tile", "7"], "32-byte blocks"),
        (["--shape", "8", "--cores", "0"], "--cores"),
        (["--shape", "8,-1"], "8,-1"),
        (["--shape", "8", "--dtype", "two\nlines"], "unknown dtype"),
        (["--shape", "8", "--dtype", "int8"], "not int8"),
        ([], "--shape"),
    ],
)
def test_a_bad_request_is_refused_in_one_line(hostcore, options, cause):
    assert cause in hostcore.refuses("tiling", "add", *options)


def test_a_tuned_file_fills_in_what_the_options_leave_open(hostcore, tmp_path):
    tuned = tmp_path / "tuned.json"
    saved = {
        "version": 1,
        "operator": "add",
        "for": "npu",
        "chip": "910B1",
        "inputs": ["float16 (660,)"] * 2,
    }
    tuned.write_text(json.dumps(saved | {"choice": {"cores": 9, "ub": 768, "buffers": 1}}))
    result = hostcore("tiling", "add", "--shape", 660, "--tuned", tuned, "--cores", 4, "--json")
    assert (json.loads(result.stdout)["tilingData"], result.stderr) == (FIELDS, "")
    assert "other inputs" in hostcore("tiling", "add", "--shape", 8, "--tuned", tuned).stderr
    assert "for add, not ceil" in hostcore.refuses(
        "tiling", "ceil", "--shape", 660, "--tuned", tuned
    )
