import threading

import ml_dtypes
import numpy as np
import pytest
import torch

import hostcore

RANDOM = np.random.default_rng(1)


@pytest.mark.parametrize("dtype", ["float16", "float32", "int16", "int32"])
@pytest.mark.parametrize("shape", [(), (0, 3), (7,), (33, 1001)])
def test_add_matches_numpy_and_pytorch(dtype, shape):
    x, y = (np.asarray(RANDOM.uniform(-99, 99, shape), dtype) for _ in range(2))
    np.testing.assert_array_equal(hostcore.add(x, y), x + y, strict=True)
    assert torch.equal(hostcore.add(torch.tensor(x), torch.tensor(y)), torch.tensor(x + y))


def test_out_is_written_in_place():
    for x in (np.array([-0.5, 1.25], np.float32), torch.tensor([-0.5, 1.25])):
        assert hostcore.ceil(x, out=x, chip="310P", tail="step-back") is x
        assert x.tolist() == [0, 2]


def test_inputs_may_be_strided_swapped_read_only_or_need_grad():
    x = np.arange(12, dtype=np.float32).reshape(3, 4) / 2
    for given in (x.T, x[::-1, ::2], x.astype(">f4"), np.broadcast_to(x, (2, 3, 4))):
        assert (hostcore.ceil(given) == np.ceil(given)).all()
    for tensor in (
        torch.tensor(x).T,
        torch.tensor(x, requires_grad=True),
        torch._neg_view(torch.tensor(x)),
    ):
        assert torch.equal(hostcore.ceil(tensor), tensor.ceil())


X = np.ones(4, np.float32)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"out": np.ones(8, np.float32)[::2]}, "C-contiguous"),
        ({"out": np.frombuffer(bytes(16), np.float32)}, "read-only"),
        ({"out": torch.ones(4, requires_grad=True)}, "requires grad"),
        ({"out": torch.ones(4, device="meta")}, "CPU"),
        ({"out": np.ones(4, np.float16)}, "out is float16"),
        ({"out": np.ones(4, np.complex64)}, "complex64"),
        ({"chip": "999"}, "unknown chip"),
        ({"colour": 1}, "no option 'colour'"),
        ({"threads": -1}, "threads"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(hostcore.InputError, match=cause):
        hostcore.add(X, X, **arguments)


def test_matmul_takes_bfloat16_from_both_libraries():
    a, b = RANDOM.integers(-8, 8, (17, 33)), RANDOM.integers(-8, 8, (33, 5))
    product = hostcore.matmul(a.astype(ml_dtypes.bfloat16), b.astype(ml_dtypes.bfloat16))
    assert product.dtype == np.float32 and (product == a @ b).all()
    narrow = hostcore.matmul(
        torch.tensor(a).bfloat16(), torch.tensor(b).bfloat16(), out_dtype=torch.bfloat16, cores=2
    )
    assert torch.equal(narrow, torch.tensor(a @ b).bfloat16())


def test_other_threads_run_during_a_call():
    a = np.ones((1024, 1024), np.float32)
    saw_it_half_done = False
    # On a busy machine this thread may get no turn during one call.
    for _ in range(50):
        out = np.zeros_like(a)
        worker = threading.Thread(
            target=hostcore.matmul, args=(a, a), kwargs={"out": out, "threads": 1}
        )
        worker.start()
        while worker.is_alive():
            saw_it_half_done |= bool(out[0, 0] != out[-1, -1])
        if saw_it_half_done:
            break
    assert saw_it_half_done and (out == 1024).all()


def test_a_mask_is_never_dropped():
    with pytest.raises(hostcore.InputError, match="masked"):
        hostcore.add(np.ma.array(X, mask=[0, 1, 0, 0]), X)


def test_zeros_takes_numpy_integers():
    assert hostcore.zeros(np.int64(4)).shape == (4,)
    assert hostcore.zeros(np.array([16, 16], np.uint8)).shape == (16, 16)
