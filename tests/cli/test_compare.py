"""`hostcore compare`: its criteria and its figures, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

FLOATS = [np.float16, ml_dtypes.bfloat16, np.float32, np.float64]


def stepped(array, steps):
    bits = array.view(f"i{array.itemsize}")
    return (bits + steps).astype(bits.dtype).view(array.dtype)


# The larger size takes the vector loop, and spans several pieces.
@pytest.mark.parametrize("size", [1000, 300_001])
@pytest.mark.parametrize("dtype", FLOATS)
def test_the_figures_are_numpys(compare, dtype, size):
    random = np.random.default_rng(size)
    expected = (random.uniform(0.5, 90, size) * random.choice([-1, 1], size)).astype(dtype)
    steps = random.integers(-3, 4, size)
    steps[random.choice(size, 5, replace=False)] = [9, -9, 20, 5, 4]
    actual = stepped(expected, steps)
    ulps, wide = np.abs(steps), expected.astype(np.float64)
    error = np.abs(actual.astype(np.float64) - wide)

    for allowed in (0, 1, 2):
        report = compare(actual, expected, "--ulp", allowed)
        assert report["mismatches"] == np.count_nonzero(ulps > allowed)
    assert [item["index"] for item in report["worst"]] == list(
        np.argsort(-ulps, kind="stable")[:10]
    )
    assert [row["count"] for row in report["histogram"]] == list(
        np.histogram(ulps, [0, 1, 2, 4, 8, 16, 32])[0]
    )
    assert (report["maxUlps"], report["maxAbsError"]) == (20, error.max())
    assert report["maxRelError"] == pytest.approx((error / np.abs(wide)).max(), rel=1e-6)

    step = float(ml_dtypes.finfo(dtype).eps)
    for rtol, atol in [(2 * step, 0), (step, 40 * step), (4 * step, 0)]:
        close = np.isclose(actual.astype(np.float64), wide, rtol, atol)
        assert compare(actual, expected, "--rtol", rtol, "--atol", atol)[
            "mismatches"
        ] == np.count_nonzero(~close)
    if dtype != np.float64:
        mean = (error / (np.abs(wide) + 1e-7)).mean()
        assert compare(actual, expected, "--vendor")["meanRelError"] == pytest.approx(
            mean, rel=1e-5
        )


def test_counts_and_the_worst_elements_hold_across_tasks(compare):
    expected = np.ones(9_000_000, np.float16)
    actual = stepped(expected, 1)
    actual[[5, 8_999_999, 4_500_000]] = [3, 3, np.nan]
    report = compare(actual, expected)
    assert (report["mismatches"], report["beyondNoise"]) == (9_000_000, 3)
    assert [item["index"] for item in report["worst"][:5]] == [4_500_000, 5, 8_999_999, 0, 1]


@pytest.mark.parametrize(
    ("actual", "expected", "options", "passes"),
    [
        (np.nan, -np.nan, "", True),
        (np.nan, -np.nan, "--nan bits", False),
        (np.nan, np.nan, "--nan bits", True),
        (np.nan, np.nan, "--nan never", False),
        (np.nan, 1, "--atol 1e30 --fraction 1", False),
        (np.inf, np.inf, "--rtol 0.1", True),
        (np.inf, -np.inf, "--rtol 1e30", False),
        (65504, np.inf, "--ulp 5", False),
        (-0.0, 0.0, "", False),
        (-0.0, 0.0, "--zeros equal", True),
        (-0.0, 0.0, "--ulp 0", True),
        (-0.0, 0.0, "--ulp 9 --zeros signed", False),
        (-6e-8, 6e-8, "--ulp 1", False),
        (-6e-8, 6e-8, "--ulp 2", True),
    ],
)
def test_special_values_follow_the_stated_rules(compare, actual, expected, options, passes):
    report = compare(np.float16(actual), np.float16(expected), "--allow-vacuous", *options.split())
    assert report["passed"] == passes


def test_the_allowed_fraction_is_inclusive(compare):
    expected = np.ones(1000, np.float32)
    actual = expected.copy()
    actual[:3] = 2
    assert compare(actual, expected, "--fraction", 0.003)["passed"]
    assert not compare(actual, expected, "--fraction", 0.0029)["passed"]


def test_64_bit_integers_are_compared_exactly(compare):
    report = compare(np.int64([2**62 + 1, -(2**63)]), np.int64([2**62, 2**63 - 1]), "--vendor")
    assert [(item["actual"], item["ulps"]) for item in report["worst"]] == [
        (-(2**63), 2**64 - 1),
        (2**62 + 1, 1),
    ]
    assert compare(np.int32([-1, 7]), np.int64([-1, 7]), "--ulp", 0)["passed"]


@pytest.mark.parametrize(
    ("dtype", "threshold"),
    [(np.float32, 2**-13), (np.float16, 2**-10), (ml_dtypes.bfloat16, 2**-7)],
)
def test_the_vendor_rule_bounds_both_mean_and_maximum(compare, dtype, threshold):
    actual = np.ones(100, dtype)
    for everywhere, once, passes in [
        (0.9, 0.9, True),
        (1.1, 1.1, False),
        (0, 9.9, True),
        (0, 10.1, False),
    ]:
        errors = np.array([once] + [everywhere] * 99) * threshold
        report = compare(actual, 1 / (1 + errors), "--vendor")
        assert report["passed"] == passes
        assert bool(report["worst"]) != passes


def test_a_wider_golden_is_rounded_to_the_actual_dtype(compare):
    expected = np.float32([0.1, 70000, 1e-9])
    assert compare(np.float16([0.1, np.inf, 0]), expected, "--ulp", 0)["passed"]
    assert not compare(np.float16([0.1, 65504, 0]), expected, "--ulp", 1)["passed"]


@pytest.mark.parametrize(
    ("actual", "expected", "off", "passes"),
    [
        (1, 1, "neither", True),
        (2, 1, "actual", False),
        (1, 2, "expected", False),
        (2, 2, "both", False),
    ],
)
def test_a_reference_says_which_side_is_off(compare, tmp_path, actual, expected, off, passes):
    np.save(tmp_path / "r.npy", np.float64([0.1, 1]))
    report = compare(
        np.float16([0.1, actual]), np.float16([0.1, expected]), "--reference", tmp_path / "r.npy"
    )
    assert (report["reference"]["off"], report["passed"]) == (off, passes)


def test_the_text_states_the_default_and_the_worst_element(hostcore, compare, tmp_path):
    compare(np.float32([[1, 2], [3, 5]]), np.float32([[1, 2], [3, 4]]))
    text = hostcore("compare", tmp_path / "a.npy", tmp_path / "e.npy").stdout
    assert text.startswith("FAIL: 1 of 4 elements are wrong (25%)\n")
    assert "bit-exact; any NaN matches any NaN; -0 differs from +0" in text
    assert "3 [1, 1] 5 4 2097152" in " ".join(text.split())


@pytest.mark.parametrize(
    ("expected", "options", "cause"),
    [
        (np.ones((3, 2), np.float32), "", "shapes differ"),
        (np.ones((2, 3), np.float16), "", "dtypes differ"),
        (np.ones((2, 3), np.float32), "--ulp 1 --vendor", "one criterion"),
        (np.ones((2, 3), np.float32), "--rtol nan", "--rtol"),
        (np.ones((2, 3), np.float32), "--cores 4", "needs --op"),
    ],
)
def test_what_cannot_be_compared_is_refused(hostcore, tmp_path, expected, options, cause):
    np.save(tmp_path / "a.npy", np.ones((2, 3), np.float32))
    np.save(tmp_path / "e.npy", expected)
    assert cause in hostcore.refuses(
        "compare", tmp_path / "a.npy", tmp_path / "e.npy", *options.split()
    )


def test_the_vendors_rule_does_not_round_what_an_integer_should_equal(compare):
    assert compare(np.array([1, 2], np.int32), np.array([1.4, 2]), "--vendor")["mismatches"] == 1


def test_a_report_never_replaces_a_tensor(hostcore, tmp_path):
    dump = tmp_path / "dump.npy"
    np.save(dump, np.ones(4, np.float32))
    before = dump.read_bytes()
    run = ("run", "ceil", "--in", dump, "--out", tmp_path / "out.npy")
    for command in [("compare", dump, dump, "--html"), (*run, "--report"), (*run, "--trace")]:
        result = hostcore(*command, dump)
        assert result.returncode == 2 and "would overwrite" in result.stderr
        assert dump.read_bytes() == before
