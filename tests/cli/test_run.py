"""`hostcore run` on the built-in operators, and how it treats its output files."""

import io
import json
import resource

import numpy as np
import pytest


@pytest.fixture
def x(tmp_path, monkeypatch):
    """Also saved as x.npy and x.bin in the working folder."""
    monkeypatch.chdir(tmp_path)
    array = np.random.default_rng(1).uniform(-50, 50, (3, 221)).astype(np.float16)
    np.save("x.npy", array)
    array.tofile("x.bin")
    return array


@pytest.mark.parametrize("tail", ["exact", "padded", "step-back"])
@pytest.mark.parametrize("mode", ["exact", "fast", "check"])
def test_add_writes_the_very_file_that_numpy_would(hostcore, tmp_path, x, tail, mode):
    np.save("y.npy", x[::-1])
    np.save("golden.npy", x + x[::-1])
    options = ["--cores", 4, "--ub", 768, "--tail", tail, "--mode", mode]
    result = hostcore("run", "add", "--in", "x.npy", "--in", "y.npy", "--out", "z.npy", *options)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "z.npy").read_bytes() == (tmp_path / "golden.npy").read_bytes()


@pytest.mark.parametrize(
    "inputs",
    [
        "--in x.bin --in x.bin --dtype half --shape 3x221",
        "--in x.bin --in x.bin --dtype half --dtype half --shape 3,221 --shape 3,221",
        "--in x.bin --in x.bin --dtype half",
        "--in x.npy --in x.bin --shape 3,221",
        "--in x.bin --in x.npy --dtype half --shape 3,221",
    ],
)
def test_raw_files_are_read_as_described(hostcore, tmp_path, x, inputs):
    hostcore.succeeds("run", "add", *inputs.split(), "--out", "z.bin")
    assert (tmp_path / "z.bin").read_bytes() == (x + x).tobytes()


@pytest.mark.parametrize("shape", [(), (0,), (4, 0, 2)])
def test_scalars_and_empty_arrays_keep_their_shape(hostcore, x, shape):
    np.save("s.npy", np.full(shape, 1.5, np.float32))
    hostcore.succeeds("run", "ceil", "--in", "s.npy", "--out", "s.npy")
    np.testing.assert_array_equal(np.load("s.npy"), np.full(shape, 2, np.float32), strict=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ceil --in missing.npy", "missing.npy: No such file"),
        ("ceil --in cut.npy", "cut.npy is truncated"),
        ("ceil --in x.bin", "needs --dtype"),
        ("ceil --in x.bin --dtype half --shape 700", "too short"),
        ("ceil --in x.npy --dtype float32", "holds float16"),
        ("ceil --in x.npy --shape 221,3", "holds float16 (3, 221)"),
        ("ceil --in x.npy --chip 999", "999"),
        ("ceil --in x.npy --ub 32", "UB"),
        ("ceil --in x.npy --out second.npy", "--out for each"),
        ("ceil --in x.npy --mode fast --numerics", "--mode fast"),
        ("ceil --in none", "not optional"),
        ("add --in x.npy", "--in for each"),
        ("add --in x.npy --in turned.npy", "inputs differ"),
        ("floor --in x.npy", "floor"),
    ],
)
def test_a_refusal_leaves_the_folder_as_it_was(hostcore, tmp_path, x, arguments, cause):
    np.save("turned.npy", x.T)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-1])
    (tmp_path / "z.npy").write_text("precious")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in hostcore.refuses("run", *arguments.split(), "--out", "z.npy")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_write_that_fails_midway_leaves_the_old_output(hostcore, tmp_path, x):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

    (tmp_path / "z.npy").write_text("precious")
    line = hostcore.refuses(
        "run", "ceil", "--in", "x.npy", "--out", "z.npy", preexec_fn=limit_files
    )
    assert "cannot write z.npy" in line
    assert (tmp_path / "z.npy").read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x.bin", "x.npy", "z.npy"]


def test_a_linked_output_keeps_its_link_and_permissions(hostcore, tmp_path, x):
    real = tmp_path / "real.npy"
    real.touch(0o600)
    (tmp_path / "link.npy").symlink_to("real.npy")
    hostcore.succeeds("run", "ceil", "--in", "x.npy", "--out", "link.npy")
    assert (tmp_path / "link.npy").is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    np.testing.assert_array_equal(np.load(real), np.ceil(x))


def test_tensors_pass_through_pipes(hostcore, tmp_path, x):
    given = (tmp_path / "x.npy").read_bytes()
    written = hostcore.succeeds("run", "ceil", "--in", "-", "--out", "-", input=given, text=False)
    np.testing.assert_array_equal(np.load(io.BytesIO(written)), np.ceil(x))


def test_standard_output_is_appended_to_and_not_replaced(hostcore, tmp_path, x):
    (tmp_path / "log").write_bytes(b"before")
    with open("log", "ab") as log:
        hostcore.succeeds(
            "run", "ceil", "--in", "x.bin", "--dtype", "half", "--out", "/dev/stdout", stdout=log
        )
    assert (tmp_path / "log").read_bytes() == b"before" + np.ceil(x).tobytes()


def test_the_report_lists_the_launch(hostcore, tmp_path, x):
    hostcore.succeeds(
        "run", "ceil", "--in", "x.npy", "--out", "z.npy", "--cores", 3, "--report", "r.json"
    )
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["findings"], report["launches"][0]["blockDim"]) == ([], 3)


def test_a_profiled_run_still_computes(hostcore, tmp_path, x):
    options = ["--profile", "--trace", "t.json"]
    assert "Ascend910B1" in hostcore.succeeds(
        "run", "ceil", "--in", "x.npy", "--out", "z.npy", *options
    )
    assert json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    np.testing.assert_array_equal(np.load("z.npy"), np.ceil(x))
