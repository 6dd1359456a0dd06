"""The npu device on its own. test_torch_npu.py runs this under `hostcore exec`."""

import copy
import io

import numpy as np
import pytest
import torch
import torch_npu
from torch import nn
from torch.nn import functional
from torch_npu.testing import testcase
from torch_npu.testing.common_utils import create_common_tensor


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def written_through_views(x):
    x = x.clone()
    x[1, ::2] = 7
    x.T[0].mul_(2)
    x[x < 0] = 0
    x[torch.tensor([0, 2])] += 1
    return x


@pytest.mark.parametrize(
    "compute",
    [
        lambda x: (x * 2 + x.T.exp()).half().float() @ x,
        lambda x: functional.layer_norm(x.bfloat16(), [4]),
        lambda x: x.view(2, 8).unfold(1, 3, 2).sum(-1).softmax(0),
        lambda x: torch.cat([x, x.tril()]).sort(0).indices,
        lambda x: x.masked_select(x > 0),
        lambda x: x.nonzero(),
        lambda x: torch.view_as_real(torch.view_as_complex(x.view(8, 2)).conj().resolve_conj()),
        lambda x: torch.view_as_complex(x.view(8, 2)).conj(),
        lambda x: torch._neg_view(x),
        lambda x: x.view(torch.int16),
        lambda x: x.clone().resize_(40)[:16],
        lambda x: x.new_empty(0).set_(x.untyped_storage(), 2, (3,), (2,)),
        lambda x: torch.arange(5, device=x.device) * x[0, 0].item(),
        lambda x: functional.max_pool2d(x[None, None].to(memory_format=torch.channels_last), 2),
        written_through_views,
    ],
)
def test_pytorchs_operators_give_the_cpus_result(compute):
    x = torch.randn(4, 4)
    result = compute(x.npu())
    assert result.is_npu
    torch.testing.assert_close(result.cpu(), compute(x))


def test_training_matches_the_cpu():
    layers = [nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.GroupNorm(2, 4), nn.Flatten(2)]
    on_cpu = nn.Sequential(*layers, nn.TransformerEncoderLayer(4, 2, 8, dropout=0))
    on_npu, x = copy.deepcopy(on_cpu).npu(), torch.randn(3, 2, 4, 4)
    for model, data in ((on_cpu, x), (on_npu, x.npu())):
        model(data)[..., 0].square().sum().backward()
        torch.optim.SGD(model.parameters(), lr=0.01).step()
    torch.testing.assert_close(on_npu.state_dict(), on_cpu.state_dict(), check_device=False)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_recurrent_layers_match_the_cpu(kind):
    on_cpu, x = kind(3, 4), torch.randn(5, 2, 3)
    on_npu = copy.deepcopy(on_cpu).npu()
    for layer, data in ((on_cpu, x), (on_npu, x.npu())):
        layer(data)[0].square().sum().backward()
    torch.testing.assert_close(on_npu.weight_hh_l0.grad.cpu(), on_cpu.weight_hh_l0.grad)


def test_npu_tensors_can_be_compiled():
    x = torch.tensor([1.0, 2.0], device="npu", requires_grad=True)
    torch.compile(lambda x: x.square().sum(), backend="aot_eager", fullgraph=True)(x).backward()
    assert x.grad.tolist() == [2, 4]


def test_what_fails_on_an_npu_fails():
    x = torch.ones(3, device="npu")
    for mixed in (lambda: x + torch.ones(3), lambda: x.dot(torch.ones(3))):
        with pytest.raises(RuntimeError, match="same device"):
            mixed()
    with pytest.raises(TypeError, match="numpy"):
        x.numpy()
    for other_device in (lambda: x.to("npu:1"), lambda: torch.npu.set_device(1)):
        with pytest.raises(RuntimeError, match="only npu:0"):
            other_device()
    with pytest.raises(AttributeError, match="npu_grouped_matmul"):
        torch_npu.npu_grouped_matmul([x], [x])
    assert torch.empty(3, device="npu").isnan().all()


def test_the_device_describes_itself():
    for device in (0, "npu:0", torch.device("npu")):
        torch.npu.set_device(device)
        torch_npu.npu.synchronize(device=device)
    assert torch.npu.get_device_name(0)[:10] == "Ascend910B"
    assert torch.npu.get_device_properties(0).vector_core_num == 48
    assert repr(torch.ones(1).npu()) == "tensor([1.], device='npu:0')"


def test_memory_is_counted():
    torch.npu.empty_cache()
    torch.npu.reset_peak_memory_stats()
    before = torch.npu.memory_allocated()
    for _ in range(1200):
        torch.empty(1000, device="npu")
    assert torch.npu.memory_allocated() == before
    assert torch.npu.max_memory_allocated() == before + 4000


def test_tensors_are_pinned_saved_and_copied():
    pinned = torch.arange(6.0).pin_memory()
    assert pinned.is_pinned() and not torch.ones(1).is_pinned()
    file = io.BytesIO()
    torch.save(copy.deepcopy(pinned.to("npu", non_blocking=True)[1:]), file)
    loaded = torch.load(io.BytesIO(file.getvalue()))
    assert loaded.is_npu and loaded.tolist() == [1, 2, 3, 4, 5]


def test_the_npu_has_random_numbers_of_its_own():
    def draw(**options):
        return functional.dropout(torch.randn(64, device="npu", **options)).cpu()

    state, first = torch.get_rng_state(), draw()
    assert torch.equal(torch.get_rng_state(), state)
    assert not torch.equal(first != 0, draw() != 0)
    torch.npu.manual_seed(0)
    assert torch.equal(draw(), first) and torch.npu.initial_seed() == 0
    torch.manual_seed(1)
    assert not torch.equal(torch.rand(4), torch.rand(4, device="npu").cpu())
    own = [torch.Generator("npu").manual_seed(5) for _ in range(2)]
    assert torch.equal(*(torch.randperm(50, generator=each, device="npu") for each in own))


def test_streams_and_events():
    side, start, end = torch.npu.Stream(), torch.npu.Event(True), torch.npu.Event(True)
    start.record()
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        assert torch.npu.current_stream() == side != torch.npu.default_stream()
        torch.ones(1, device="npu").record_stream(side)
        end.record()
    assert torch.npu.current_stream() == torch.npu.default_stream()
    side.synchronize()
    assert end.query() and side.query() and start.elapsed_time(end) >= 0


def test_autocast_runs_products_in_half():
    x = torch.ones(2, 2, device="npu")
    with torch.npu.amp.autocast():
        assert [(x @ x).dtype, (x @ x).softmax(0).dtype] == [torch.float16, torch.float32]


def test_a_graph_runs_only_when_replayed():
    graph, x = torch.npu.NPUGraph(), torch.ones(2, 2, device="npu")
    with torch.npu.graph(graph):
        y = (x.add_(1) @ x).sum(0).clone()
        with pytest.raises(RuntimeError, match="captured"):
            y.cpu()
    assert x.tolist() == [[1, 1], [1, 1]]
    for value in (2, 3):
        graph.replay()
        assert y.tolist() == [4 * value**2] * 2


def test_a_format_cast_keeps_the_values():
    on_cpu, on_npu = create_common_tensor([np.float16, 29, (2, 17, 33)], -1, 1)
    assert torch_npu.get_npu_format(on_npu) == 29
    on_npu[1, 3:] += 1
    on_cpu[1, 3:] += 1
    assert torch.equal(torch_npu.npu_format_cast(on_npu, 2).cpu(), on_cpu)


def with_errors(count, value, dtype=np.float32):
    """10,000 ones, and a copy in which the first `count` are `value`."""
    ones = np.ones(10_000, dtype)
    return ones, np.concatenate([np.full(count, value, dtype), ones[count:]])


@pytest.mark.parametrize(
    ("name", "x", "y", "passes"),
    [
        ("assertRtolEqual", *with_errors(1, 2), True),
        ("assertRtolEqual", *with_errors(2, 2), False),
        ("assertRtolEqual", *with_errors(2, np.nan), False),
        ("assertRtolEqual", *with_errors(10, 2, np.float16), True),
        ("assertRtolEqual", *with_errors(11, 2, np.float16), False),
        ("assertRtolEqual", [1e6, 1e-6], [1e6 + 1, 2e-6], True),
        ("assertRtolEqual", np.array([1e6, 1e-6]), np.array([1e6 + 1, 2e-6]), False),
        ("assertRtolEqual", torch.ones(2), torch.ones(2).half(), False),
        ("assertRtolEqual", torch.ones(2), torch.ones(1, 2), False),
        ("assertRtolEqual", torch.ones(2).bfloat16().npu(), torch.ones(2).bfloat16(), True),
        ("assertRtolEqual", np.array([True]), np.array([False]), False),
        ("assertEqual", torch.tensor([1, np.nan]).npu(), torch.tensor([1 + 1e-6, np.nan]), True),
        ("assertEqual", torch.tensor([np.nan]), torch.ones(1), False),
        ("assertEqual", *with_errors(1, 1.001), False),
        ("assertEqual", torch.ones(2, 3).shape, (2, 3), True),
        ("assertEqual", 2**60, 2**60 + 1, False),
        ("assertEqual", "npu", "cpu", False),
    ],
)
def test_the_assertions_follow_torch_npus_rules(name, x, y, passes):
    check = getattr(testcase.TestCase(), name)
    if passes:
        assert check(x, y) is None
    else:
        with pytest.raises(AssertionError):
            check(x, y)
