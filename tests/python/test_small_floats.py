"""The 950's 8-bit and 4-bit floats over all their values, against ml_dtypes where it has them."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import hostcore

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]

E4M3, E5M2, HIFLOAT, E8M0, E2M1, E1M2 = range(6)
WIDEN, NARROW, SATURATE, TENSORS = range(4)
CODES = np.arange(256, dtype=np.uint8)
BFLOATS = np.arange(65536, dtype=np.uint16).view(ml_dtypes.bfloat16)
# Every tie of a small float is a bfloat16; their neighbours lie just to either side.
FLOATS = (np.arange(65536)[:, None] * 65536 + [0, 1, 65535]).astype("u4").ravel().view("f4")


@pytest.fixture(scope="module")
def cast():
    kernel = hostcore.load(Path(__file__).with_name("small_floats.cpp"), chip="950")

    def run(x, type, way):
        y = np.zeros(x.nbytes, np.uint8)
        kernel(np.ascontiguousarray(x).view(np.uint8), y, x.nbytes, type, way)
        return y

    return run


def spread(codes, lane_bytes):
    """Each code as byte 1 of a lane."""
    lanes = np.zeros((codes.size, lane_bytes), np.uint8)
    lanes[:, 1] = codes
    return lanes


def assert_same(actual, expected):
    actual, expected = np.asarray(actual).astype("f4"), np.asarray(expected).astype("f4")
    np.testing.assert_array_equal(actual, expected)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]))


@pytest.mark.parametrize(
    ("type", "dtype"), [(E4M3, ml_dtypes.float8_e4m3fn), (E5M2, ml_dtypes.float8_e5m2)]
)
def test_fp8_agrees_with_ml_dtypes(cast, type, dtype):
    assert_same(cast(spread(CODES, 4), type, WIDEN).view("f4"), CODES.view(dtype))
    assert_same(cast(FLOATS, type, NARROW)[1::4].view(dtype), FLOATS.astype(dtype))
    assert_same(cast(FLOATS, type, TENSORS).view("f4"), FLOATS.astype(dtype))
    largest = float(ml_dtypes.finfo(dtype).max)
    clipped = np.where(np.isnan(FLOATS), 0, FLOATS.clip(-largest, largest))
    assert_same(cast(FLOATS, type, SATURATE)[1::4].view(dtype), clipped.astype(dtype))


def hifloat8_value(code):
    """Straight from the format's table of prefixes."""
    bits = f"{code:08b}"
    sign, rest = -1 if bits[0] == "1" else 1, bits[1:]
    if rest.startswith("0000"):
        return sign * 2.0 ** (int(rest, 2) - 23) if "1" in rest else (np.nan if sign < 0 else 0.0)
    widths = {"11": 4, "10": 3, "01": 2, "001": 1, "0001": 0}
    prefix = next(prefix for prefix in widths if rest.startswith(prefix))
    field, fraction = rest[len(prefix) :][: widths[prefix]], rest[len(prefix) + widths[prefix] :]
    exponent = int("1" + field[1:], 2) * (-1 if field[0] == "1" else 1) if field else 0
    value = 2.0**exponent * (1 + int(fraction, 2) / 2 ** len(fraction))
    return sign * (np.inf if value > 32768 else value)


def test_hifloat8_takes_the_nearest_value_and_ties_away(cast):
    values = np.array([hifloat8_value(code) for code in CODES])
    assert list(values[[0x08, 0x10, 0x18, 0x2E, 0x01]]) == [1, 2, 0.5, 14, 2.0**-22]
    assert_same(cast(spread(CODES, 4), HIFLOAT, WIDEN).view("f4"), values)

    steps = np.sort(values[:128])
    ties = (steps[:-1] + np.minimum(steps[1:], 49152)) / 2
    nearest = steps[np.searchsorted(ties, np.abs(FLOATS), side="right")] * np.sign(FLOATS) + 0.0
    assert_same(values[cast(FLOATS, HIFLOAT, NARROW)[1::4]], nearest)
    published = np.resize(np.float32([1.0625, 18, 40959, 40960, 2.0**-23]), 64)
    assert_same(
        cast(published, HIFLOAT, TENSORS).view("f4")[:5], [1.125, 20, 32768, np.inf, 2**-22]
    )


def test_e8m0_is_a_power_of_two(cast):
    widened = cast(spread(CODES, 2), E8M0, WIDEN).view(ml_dtypes.bfloat16)
    assert_same(widened, CODES.view(ml_dtypes.float8_e8m0fnu))
    normal = BFLOATS[0x80:0x7F00]
    assert_same(cast(normal, E8M0, NARROW)[1::2], np.ceil(np.log2(normal.astype("f8"))) + 127)


@pytest.mark.parametrize("type", [E2M1, E1M2])
def test_fp4_holds_two_values_with_the_first_in_the_low_nibble(cast, type):
    numbers = np.where(np.isnan(BFLOATS), 0, BFLOATS.astype("f4"))
    if type == E2M1:
        values = CODES[:16].view(ml_dtypes.float4_e2m1fn).astype("f4")
        nearest = numbers.astype(ml_dtypes.float4_e2m1fn)
    else:
        values = np.outer([1, -1], np.arange(8) / 4).ravel()
        nearest = np.rint(numbers.clip(-1.75, 1.75) * 4) / 4

    def unpacked(codes):
        return values[np.stack([codes & 15, codes >> 4], axis=1).ravel()]

    assert_same(cast(spread(CODES, 4), type, WIDEN).view(ml_dtypes.bfloat16), unpacked(CODES))
    assert_same(unpacked(cast(BFLOATS, type, NARROW)[1::4]), nearest)
    assert_same(cast(BFLOATS, type, TENSORS).view(ml_dtypes.bfloat16), nearest)
