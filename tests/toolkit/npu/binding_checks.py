"""Bindings that test_torch_npu.py has built into the current folder."""

import pytest
import torch
import torch_npu

X = torch.arange(64.0).reshape(8, 8)


@pytest.fixture(scope="module")
def styles():
    import styles

    return styles


def test_a_launch_may_use_tensors_that_were_freed(styles):
    x, side = X.npu(), torch.npu.Stream()
    with torch.npu.stream(side):
        results = [styles.scale_by(x.T, factor, 64) for factor in range(200)]
    assert all(torch.equal(result.cpu(), X.T * n) for n, result in enumerate(results))


@pytest.mark.parametrize("wait", [torch.Tensor.cpu, lambda _: torch.npu.synchronize()])
def test_an_overrun_is_raised_once_at_the_next_wait(styles, wait):
    result = styles.scale_by(X.npu(), 1, 128)
    with pytest.raises(RuntimeError, match=r"kernels.cpp:\d+: error: .*\[gm-bounds\]"):
        wait(result)
    torch.npu.synchronize()


def test_a_graph_replays_launches_between_pytorchs_operators(styles):
    graph, x = torch.npu.NPUGraph(), torch.zeros(8, 8, device="npu")
    with torch.npu.graph(graph):
        y = styles.vendor_add(styles.scale_by(x + 1, 3, 64).sqrt(), x, 1)
    for given in (X, X.T):
        x.copy_(given)
        graph.replay()
        assert torch.equal(y.cpu(), ((given + 1) * 3).sqrt() + given)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.int32])
def test_the_vendors_add_broadcasts(styles, dtype):
    x = X.to(dtype)
    assert torch.equal(styles.vendor_add(x.npu().T, x.npu()[2], -2).cpu(), x.T - 2 * x[2])


def test_a_vendor_operator_that_is_missing_is_named(styles):
    with pytest.raises(RuntimeError, match="aclnnFlashAttentionScore"):
        styles.missing_call(X.npu())
    with pytest.raises(RuntimeError, match="TransData"):
        styles.missing_graph_operator(X.npu())


def test_a_projects_own_helper_finds_what_it_needs(styles):
    assert styles.has_helper_symbols()
    assert styles.layout_of(X.npu()) == (2, [8, 8])


def test_a_kernel_sees_fractal_nz_in_blocks(styles):
    matrix = torch.arange(20 * 40.0).reshape(20, 40).half()
    cast = torch_npu.npu_format_cast(matrix.npu(), 29)
    assert styles.layout_of(cast) == (29, [3, 2, 16, 16])
    stored = styles.stored_values(cast).cpu()
    assert stored[2, 1, 3, 5] == matrix[16 + 3, 32 + 5] and not stored[:, 1, 4:].any()


def test_a_launch_beside_its_binding():
    torch.ops.load_library("./libnegate.so")
    x = torch.randn(3, 32).half()
    assert torch.equal(torch.ops.single_file.negate(x.npu()).cpu(), -x)
