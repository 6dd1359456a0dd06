"""`hostcore gen`."""

import numpy as np
import pytest

EXAMPLE = ["--shape", "1,660", "--dtype", "half", "--cores", 4, "--ub", 768, "--buffers", 1]


def test_the_layout_holds_inputs_tiling_and_numpys_sum(hostcore, tmp_path):
    hostcore.succeeds("gen", "add", *EXAMPLE, cwd=tmp_path)
    x, y = (np.fromfile(tmp_path / f"input/input_{name}.bin", np.float16) for name in "xy")
    assert x.size == 660
    assert np.count_nonzero(x == y) < 20
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(
            np.fromfile(tmp_path / "output/golden.bin", np.float16), x + y
        )
    tiling = np.fromfile(tmp_path / "input/input_tiling.bin", np.uint32)
    assert list(tiling) == [160, 176, 2, 2, 128, 32, 48, 2]


def test_a_seed_fixes_the_bytes(hostcore, tmp_path):
    def generate(seed):
        hostcore.succeeds("gen", "ceil", "--shape", 200_000, "--seed", seed, "--dir", tmp_path)
        return (tmp_path / "input/input_x.bin").read_bytes()

    assert generate(1) == generate(1) != generate(2)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_edge_values_are_as_asked(hostcore, tmp_path, dtype):
    def generate(*options):
        hostcore.succeeds(
            "gen", "ceil", "--shape", 500, "--dtype", dtype, "--npy", *options, cwd=tmp_path
        )
        return np.load(tmp_path / "input/input_x.npy")

    limits = np.finfo(dtype)
    edges = np.array(
        [0.0, -0.0, limits.max, limits.min, limits.smallest_subnormal, 2.5, np.inf, np.nan], dtype
    )
    assert {value.tobytes() for value in edges} <= {value.tobytes() for value in generate()}
    finite = generate("--edges", "finite")
    assert np.isfinite(finite).all() and finite.max() == limits.max
    plain = generate("--edges", "none", "--min", 2, "--max", 3)
    assert 2 <= plain.min() < 2.1 and 2.9 < plain.max() <= 3


def test_a_refusal_creates_nothing(hostcore, tmp_path):
    options = ["--shape", 8, "--dtype", "int16", "--min", 0.2, "--max", 0.8]
    assert "no int16 lies between" in hostcore.refuses("gen", "add", *options, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []
