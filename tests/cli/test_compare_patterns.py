"""Each planted mistake is named and traced by `hostcore compare`, and no other is."""

import re

import numpy as np
import pytest

RANDOM = np.random.default_rng(3)
X, Y = RANDOM.uniform(1, 100, (2, 660)).astype(np.float16)
# Cores start at 0, 176, 352 and 512, and each has a tile of 128 and then a tail.
TILING = ["--cores", 4, "--ub", 768, "--buffers", 1]


@pytest.fixture
def add(tmp_path):
    """The options that rerun X + Y."""
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", Y)
    return ["--op", "add", "--in", tmp_path / "x.npy", "--in", tmp_path / "y.npy", *TILING]


def named(report):
    return {pattern["id"]: pattern["message"] for pattern in report["patterns"]}


def spoiled(array, place):
    result = array.copy()
    result[place] *= -3
    return result


@pytest.mark.parametrize("tail", ["exact", "padded"])
def test_a_wrong_element_is_traced_to_its_core_tile_and_line(hostcore, compare, add, tail):
    report = compare(spoiled(X + Y, 490), X + Y, *add, "--tail", tail)
    origin = report["worst"][0]["writtenBy"]
    assert (origin["core"], origin["tile"]) == (2, 1)
    source = hostcore.root / "kernels" / origin["file"].rpartition("kernels/")[2]
    assert "DataCopy" in source.read_text().splitlines()[origin["line"] - 1]
    assert report["rerun"]["off"] == "actual"


def test_only_tails(compare, add):
    report = compare(spoiled(X + Y, np.r_[128:176, 304:352, 480:512, 640:660]), X + Y, *add)
    assert set(named(report)) == {"only-tails"}
    assert [tile["mismatches"] for tile in report["trace"]["wrongTiles"]] == [48, 48, 32, 20]


def test_only_tails_is_seen_through_noise(compare, add):
    noisy = ((X + Y).view(np.int16) + RANDOM.integers(-1, 2, 660, np.int16)).view(np.float16)
    report = compare(spoiled(noisy, np.r_[170:176, 500:512]), X + Y, *add)
    assert set(named(report)) == {"only-tails", "last-bit-noise"}


def test_only_tails_of_the_tensor_or_its_rows_needs_no_operator(compare):
    assert "of the tensor" in named(compare(spoiled(X, np.s_[656:]), X))["only-tails"]
    rows = X.reshape(33, 20)
    assert "of their row" in named(compare(spoiled(rows, np.s_[:, 16:]), rows))["only-tails"]


def test_one_core(compare, add):
    patterns = named(compare(spoiled(X + Y, np.s_[176:352]), X + Y, *add))
    assert set(patterns) == {"one-core"}
    assert "core 1, one of 4" in patterns["one-core"]


@pytest.mark.parametrize(("start", "end", "offset"), [(0, 644, 16), (1, 660, -1), (352, 512, -352)])
def test_shifted(compare, start, end, offset):
    actual = X.copy()
    actual[start:end] = X[start + offset : end + offset]
    patterns = named(compare(actual, X))
    assert set(patterns) == {"shifted"}
    assert f"expected[i {'-' if offset < 0 else '+'} {abs(offset)}]" in patterns["shifted"]


@pytest.mark.parametrize("filler", [0, 0xCCCC, 0xFFFF])
def test_never_written(compare, filler):
    actual = X.copy()
    actual.view(np.uint16)[200:300] = filler
    assert set(named(compare(actual, X))) == {"never-written"}


@pytest.mark.parametrize("dtype", [np.int32, np.float32])
def test_rounding_ties_by_parity(compare, dtype):
    values = np.arange(4, 400) / 4
    away, even = np.floor(values + 0.5).astype(dtype), np.rint(values).astype(dtype)
    assert set(named(compare(away, even))) == {"rounding-ties"}


def test_one_rounding_tie_is_proven_by_the_inputs(compare, add):
    exact = X.astype(np.float64) + Y
    other_way = 2 * exact - (X + Y)
    tie = np.flatnonzero((other_way != exact) & (other_way.astype(np.float16) == other_way))[0]
    actual = X + Y
    actual[tie] = other_way[tie]
    assert set(named(compare(actual, X + Y, *add))) == {"rounding-ties"}


def test_saturation(compare):
    wide = RANDOM.uniform(-1e5, 1e5, 500)
    with np.errstate(over="ignore"):
        overflowed = wide.astype(np.float16)
    assert set(named(compare(wide.clip(-65504, 65504).astype(np.float16), overflowed))) == {
        "saturation"
    }
    clamped, wrapped = (
        wide.clip(-32768, 32767).astype(np.int16),
        wide.astype(np.int32).astype(np.int16),
    )
    assert set(named(compare(clamped, wrapped))) == {"saturation"}


def test_last_bit_noise_from_summation_order(compare):
    terms = RANDOM.standard_normal((400, 1024), np.float32)
    report = compare(terms.cumsum(axis=1)[:, -1], terms.sum(axis=1))
    assert set(named(report)) == {"last-bit-noise"}
    assert report["maxUlps"] > 100  # sums that nearly cancel


def test_truncation_is_a_bias_and_not_noise(compare):
    wide = RANDOM.uniform(1, 100, 300_000).astype(np.float32)
    truncated = (wide.view(np.uint32) & 0xFFFFE000).view(np.float32).astype(np.float16)
    assert set(named(compare(truncated, wide.astype(np.float16)))) == {"rounding-bias"}


@pytest.mark.parametrize(
    ("actual", "expected", "pattern"),
    [(0, 1e-6, "flushed-subnormals"), (0, -0.0, "zero-sign"), (np.nan, 1, "not-finite")],
)
def test_special_values_have_patterns_of_their_own(compare, actual, expected, pattern):
    assert set(named(compare(np.float16([actual]), np.float16([expected])))) == {pattern}


def test_unrelated_data_has_no_pattern(compare, add):
    assert named(compare(Y, X + Y, *add)) == {}


def test_the_page_maps_tiles_and_keeps_names_as_text(hostcore, tmp_path, add):
    actual, page = tmp_path / "<script>.npy", tmp_path / "page.html"
    np.save(actual, spoiled(X + Y, np.s_[304:352]))
    np.save(tmp_path / "e.npy", X + Y)
    assert hostcore("compare", actual, tmp_path / "e.npy", *add, "--html", page).returncode == 1
    html = page.read_text()
    assert "<script" not in html
    rows = [
        re.findall(r"<i class=(\w+)", row)
        for row in html.splitlines()
        if row.startswith("<tr><th>core")
    ]
    assert rows == [["right", "right"], ["right", "most"], ["right", "right"], ["right", "right"]]
