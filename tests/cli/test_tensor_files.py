"""The reader, against what NumPy and ml_dtypes really write."""

import json

import ml_dtypes
import numpy as np
import pytest

DTYPES = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "bool"]
VALUES = np.random.default_rng(2).uniform(0, 100, (3, 4, 5))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_reads_as(hostcore, path, array, *options):
    array.tofile("plain.bin")
    report = json.loads(
        hostcore.succeeds("compare", path, "plain.bin", "--json", "--allow-vacuous", *options)
    )
    assert report["actual"] == {"name": path, "dtype": array.dtype.name, "shape": list(array.shape)}


def save_header(text, data=b""):
    with open("a.npy", "wb") as file:
        file.write(b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_version_order_and_byte_order_reads_the_same(hostcore, dtype):
    array = VALUES.astype(dtype)
    for version, order, byte_order in [(1, "C", "<"), (2, "F", "<"), (3, "C", ">"), (1, "F", ">")]:
        with open("a.npy", "wb") as file:
            stored = array.astype(array.dtype.newbyteorder(byte_order), order=order)
            np.lib.format.write_array(file, stored, (version, 0))
        assert_reads_as(hostcore, "a.npy", array)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1, 1), (301, 7, 53)])
def test_fortran_order_reads_right_at_any_size(hostcore, shape):
    array = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    np.save("a.npy", array.copy(order="F"))
    assert_reads_as(hostcore, "a.npy", array)


def test_bfloat16_is_read_from_ml_dtypes_and_from_saved_bits(hostcore):
    array = VALUES.astype(ml_dtypes.bfloat16)
    np.save("a.npy", array)
    assert_reads_as(hostcore, "a.npy", array)
    np.save("a.npy", array.view(np.int16))
    assert_reads_as(hostcore, "a.npy", array, "--dtype", "bf16")


def test_int4_from_ml_dtypes_matches_its_packed_form(hostcore, tmp_path):
    np.save("a.npy", np.array([1, -2, 7, -8, 3], ml_dtypes.int4))
    (tmp_path / "packed.bin").write_bytes(bytes([0xE1, 0x87, 0xF3]))
    assert "--dtype int4" in hostcore.refuses("compare", "a.npy", "packed.bin")
    assert "all 5 elements" in hostcore.succeeds(
        "compare", "a.npy", "packed.bin", "--dtype", "int4"
    )


def test_a_python_2_header_with_other_spacing_is_read(hostcore):
    save_header('{"shape":(2L,1L),"fortran_order":False,"descr":"<i2"}\n', b"\1\0\2\0")
    assert_reads_as(hostcore, "a.npy", np.array([[1], [2]], np.int16))


def test_block_padding_is_left_out_once_the_shape_tells_it_from_data(hostcore, tmp_path):
    array = VALUES.astype(np.float16)  # 120 bytes
    array.tofile("golden.bin")
    (tmp_path / "dump.bin").write_bytes(array.tobytes() + b"\xcc" * 8)
    assert "give --shape" in hostcore.refuses(
        "compare", "dump.bin", "golden.bin", "--dtype", "half"
    )
    result = hostcore("compare", "dump.bin", "golden.bin", "--dtype", "half", "--shape", 60)
    assert result.returncode == 0
    assert "last 8 bytes of dump.bin" in result.stderr


@pytest.mark.parametrize("extra", [2, 40])
def test_other_trailing_bytes_need_an_option(hostcore, tmp_path, extra):
    array = VALUES.astype(np.float16)
    np.save("golden.npy", array)
    (tmp_path / "dump.bin").write_bytes(array.tobytes() + bytes(extra))
    assert "too long" in hostcore.refuses("compare", "dump.bin", "golden.npy")
    hostcore.succeeds("compare", "dump.bin", "golden.npy", "--ignore-trailing")


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros(2, complex), "complex"),
        (np.array(["a"]), "text"),
        (np.array([{}]), "pickled"),
        (np.zeros(2, [("a", "f4")]), "records"),
        (np.zeros(2, ml_dtypes.float8_e4m3fn), "unnamed dtype"),
    ],
)
def test_an_array_of_another_kind_is_named(hostcore, array, cause):
    np.save("a.npy", array)
    assert cause in hostcore.refuses("compare", "a.npy", "a.npy")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npy", b"", "is empty"),
        ("a.npy", b"\x93NUMPY\1\0\x76", "truncated"),
        ("a.npy", b"\x93NUMPY\4\0\0\0", "version 4"),
        ("a.npy", b"\x93NUMPY\2\0\xff\xff\xff\xff", "4294967295 bytes long"),
        ("a.npy", b"PK\3\4....", "zip"),
        ("a.npy", bytes(64), "not a .npy"),
        ("a.npz", b"PK\3\4....", ".npz file"),
        ("a.CSV", b"1,2\n", ".csv file"),
        ("a.bin", bytes(7), "whole number"),
    ],
)
def test_a_file_of_another_kind_is_named(hostcore, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in hostcore.refuses("compare", name, name, "--dtype", "float32")


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ("(1000000, 1000000)", "4000000000000 bytes, but 4"),
        (f"({2**62}, 4)", "2^40"),
        ("(-1,)", "damaged"),
    ],
)
def test_a_header_that_claims_too_much_is_refused_unallocated(hostcore, shape, cause):
    save_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}", bytes(4))
    assert cause in hostcore.refuses("run", "ceil", "--in", "a.npy", "--out", "z.npy")
