import json

import numpy as np
import pytest


def multiply(hostcore, folder, a, b, *options):
    np.save(folder / "a.npy", a)
    np.save(folder / "b.npy", b)
    inputs = ["--in", folder / "a.npy", "--in", folder / "b.npy"]
    result = hostcore("run", "matmul", *inputs, "--out", folder / "c.npy", *options)
    assert result.returncode == 0, result.stderr
    return np.load(folder / "c.npy")


@pytest.mark.parametrize(
    ("dtype", "options", "output"),
    [
        (np.float16, [], np.float32),
        (np.float16, ["--out-dtype", "float16", "--mode", "check"], np.float16),
        (np.float32, ["--set", "stage=1", "--set", "l1_m=32"], np.float32),
        (np.int8, ["--cores", "3", "--buffers", "1", "--set", "l0_k=32"], np.int32),
    ],
)
def test_run_gives_numpys_product(hostcore, tmp_path, dtype, options, output):
    random = np.random.default_rng(6)
    a = random.integers(-9, 10, (67, 131)).astype(dtype)
    b = random.integers(-9, 10, (131, 45)).astype(dtype)
    c = multiply(hostcore, tmp_path, a, b, *options)
    assert c.dtype == output
    np.testing.assert_array_equal(c, (a.astype(np.int64) @ b.astype(np.int64)).astype(output))


def test_tiling_reads_one_shape_as_m_n_k(hostcore):
    result = hostcore("tiling", "matmul", "--shape", "512,1024,300", "--dtype", "half", "--json")
    report = json.loads(result.stdout)
    tiling = report["tilingData"]
    assert (tiling["M"], tiling["N"], tiling["Ka"]) == (512, 1024, 300)
    assert report["blockDim"] == tiling["usedCoreNum"] <= 24


def test_a_tiling_that_does_not_fit_is_refused_with_both_sizes(hostcore):
    tiles = ["--set", "l1_m=256", "--set", "l1_n=256"]
    result = hostcore("tiling", "matmul", "--shape", "512,512,512", "--dtype", "half", *tiles)
    assert result.returncode == 2
    assert "262144 bytes of L0C, which holds 131072" in result.stderr
