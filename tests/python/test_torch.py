"""Projects called by name, and as PyTorch's operators."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._python_dispatch import TorchDispatchMode

import hostcore

HERE = Path(__file__).parent
X = torch.arange(24.0).reshape(4, 6)


def expected(x, y=0, alpha=0.1, keep=0):
    return (x + y)[:, : keep or x.shape[1] // 2] * alpha, torch.arange(len(x))


def assert_same(actual, wanted):
    torch.testing.assert_close(tuple(actual), wanted, rtol=0, atol=0)


@pytest.fixture(scope="module")
def split():
    return hostcore.load(HERE / "split")


@pytest.fixture(scope="module")
def registered(split):
    hostcore.torch.register(split, "demo::split")
    return torch.ops.demo.split


def test_a_strided_input_is_not_made_dense_behind_ignore_contiguous():
    swap = hostcore.load(HERE.parent / "cli/projects/strided")
    whole = torch.arange(8, dtype=torch.int32).reshape(2, 4)
    with pytest.raises(hostcore.InputError, match="a is strided and marked IgnoreContiguous"):
        swap(whole[:, :2], whole[:, 2:])
    assert swap(whole, -whole).a[:, 0].tolist() == [0, -4]


def test_inputs_attributes_and_outputs_have_names(split):
    result = split(y=X, x=X, alpha=2, keep=5)
    assert_same((result.head, result.rows), expected(X, X, 2, 5))
    assert_same(pickle.loads(pickle.dumps(split(X))), expected(X))
    with pytest.raises(hostcore.InputError, match="given twice"):
        split(X, x=X)


def test_a_keyword_is_the_attribute_and_not_the_tiling_field(split):
    assert hostcore.tiling(split, [(4, 6)], alpha=0.5)["tilingData"]["alpha"] == 0.5
    assert_same(split(X, alpha=3, options={"mode": "check"}), expected(X, alpha=3))
    assert_same(split(X, attrs={"mode": "plain"}, mode="check"), expected(X))


def test_a_store_to_an_input_lands_once_or_raises(split):
    x = np.zeros((4, 6), np.float32)
    split(x, x, mode="count", keep=6)
    assert x[0, 0] == 1 and x.sum() == 1
    frozen = np.frombuffer(bytes(96), np.float32).reshape(4, 6)
    for unreachable in (x.T, frozen):
        with pytest.raises(hostcore.KernelFault, match="read-only"):
            split(unreachable, mode="count")
    assert not frozen.any()


def test_the_schema_is_the_opdefs(registered):
    assert registered.default._schema == torch._C.parse_schema(
        'demo::split(Tensor x, Tensor? y=None, float alpha=0.1, int keep=0, str mode="plain")'
        " -> (Tensor head, Tensor rows)"
    )


def test_repeated_calls_of_any_shape_and_attribute_are_right(registered):
    draw = np.random.default_rng(0)
    for _ in range(200):
        x = torch.from_numpy(draw.random(draw.integers(2, 5, 2), np.float32))
        x, alpha = (x.T if draw.integers(2) else x), float(draw.integers(3))
        assert_same(registered(x, x, alpha=alpha), expected(x, x, alpha))
    large = torch.rand(300, 600)
    assert_same(registered(large), expected(large))
    signs = [registered(X + 1, alpha=zero)[0].signbit().all() for zero in (0.0, -0.0)]
    assert signs == [False, True]


def test_a_repeated_call_is_still_checked_and_seen_by_whatever_watches(registered):
    class Operators(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args, kwargs=None):
            seen.append(str(op))
            return op(*args, **(kwargs or {}))

    class Functions(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, op, types, args, kwargs=None):
            seen.append(str(op))
            return op(*args, **(kwargs or {}))

    weight = torch.nn.Parameter(X.clone())
    with torch.no_grad():
        for x in (X, X, weight, X._neg_view()):
            assert_same(registered(x, keep=1), expected(x, keep=1))
    assert registered(weight, keep=1)[0].requires_grad
    assert registered(X.to("meta"), keep=1)[0].is_meta
    with pytest.raises(RuntimeError, match="keep"):
        registered(X, keep="1")
    for mode in (Operators(), Functions()):
        seen = []
        with mode:
            registered(X, keep=1)
        assert seen[0].startswith("demo.split")
    with torch.autograd.profiler.profile() as profile:
        registered(X, keep=1)
    assert "demo::split" in [event.name for event in profile.function_events]


@pytest.mark.filterwarnings("ignore")
def test_a_forward_derivative_raises_and_is_not_taken_for_zero(split, registered):
    for op in (registered, split, lambda x: hostcore.add(x, x)):
        with forward_ad.dual_level():
            op(X)
            with pytest.raises(RuntimeError, match="no forward derivative"):
                op(forward_ad.make_dual(X, X))
        with pytest.raises(RuntimeError, match="no forward derivative"):
            torch.func.jvp(op, (X,), (X,))


def test_a_keyword_of_register_is_a_default_or_an_option(split):
    hostcore.torch.register(split, "demo::doubled", alpha=2, threads=1)
    assert_same(torch.ops.demo.doubled(X), expected(X, alpha=2))
    assert_same(torch.ops.demo.doubled(X, alpha=0.1), expected(X))
    with pytest.raises(hostcore.InputError, match="backwards is neither"):
        hostcore.torch.register(split, "demo::mistyped", backwards=print)


def test_lists_may_differ_in_length_and_the_kernel_may_decide_a_shape():
    firsts = hostcore.load(HERE / "firsts")
    hostcore.torch.register(firsts, "demo::firsts")
    a, b, c = X[1], X[2], X[3]
    compiled = torch.compile(
        lambda xs, ys: torch.ops.demo.firsts(xs, ys), fullgraph=True, backend="aot_eager"
    )
    for op in (firsts, torch.ops.demo.firsts):
        assert op([a], [b, c]).tolist() == [6, -12, -18]
        assert op([a, b], [c]).tolist() == [6, 12, -18]
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        assert compiled([a], [b, c]).tolist() == [6, -12, -18]


def test_inductor_calls_it(registered):
    compiled = torch.compile(lambda x: registered(x.T, alpha=2.0), fullgraph=True)
    assert_same(compiled(X), expected(X.T, alpha=2))


def test_opcheck_passes(registered):
    torch.library.opcheck(registered.default, (X, X), {"alpha": 2.0})


def test_one_compilation_serves_every_shape_that_a_formula_fits(registered):
    for keep, compilations in ((0, 1), (7, 2)):
        torch.compiler.reset()
        counter = CompileCounterWithBackend("aot_eager")

        def model(x, y, keep=keep):
            head, rows = registered(x, y, keep=keep)
            return head.flatten().view(head.shape), rows

        compiled = torch.compile(model, fullgraph=True, dynamic=True, backend=counter)
        for shape in ((4, 6), (9, 11)):
            x, y = torch.rand(shape), torch.rand(shape)
            assert_same(compiled(x, y), expected(x, y, keep=keep))
        assert counter.frame_count == compilations


def test_without_a_backward_only_asking_for_gradients_raises(split, registered):
    x = X.clone().requires_grad_()
    compiled = torch.compile(lambda x: registered(x), fullgraph=True, backend="aot_eager")
    for output in (registered(x)[0], compiled(x)[0], split(x).head, hostcore.add(x, x)):
        with pytest.raises(RuntimeError, match="has no backward"):
            (output.sum() + x.sum()).backward()


def test_a_backward_can_be_attached():
    hostcore.torch.register("add", "demo::add", backward=lambda ctx, grad: (grad, grad))
    x = X.clone().requires_grad_()
    torch.ops.demo.add(x, 2 * x).sum().backward()
    assert (x.grad == 3).all()


def test_a_store_to_an_input_has_to_be_declared(split, registered):
    x = torch.zeros(4, 6)
    with pytest.raises(hostcore.KernelFault, match="read-only"):
        registered(x, mode="count")
    hostcore.torch.register(split, "demo::counting", mutates=["x"])
    torch.ops.demo.counting(x, mode="count")
    assert x._version == 1
    assert x[0, 0] == 1


def test_out_shape_replaces_infer_shape(split):
    hostcore.torch.register(
        split, "demo::first", out_shape=lambda x: [(x.shape[0], 1), x.shape[:1]]
    )
    assert_same(torch.ops.demo.first(X), expected(X, keep=1))
    assert torch.ops.demo.first(X.to("meta"))[0].shape == (4, 1)


class Direct(torch.nn.Module):
    def __init__(self, split, scale):
        super().__init__()
        self.split, self.scale = split, scale

    def forward(self, x):
        doubled = torch.zeros_like(x)
        self.scale(x, doubled, 2.0, 24)
        return self.split(hostcore.add(x, doubled), alpha=0.5).head


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "trace",
    [
        lambda model: torch.compile(model, fullgraph=True, backend="aot_eager"),
        lambda model: torch.export.export(model, (X,)).module(),
        pytest.param(
            lambda model: torch.jit.trace(model, X),
            marks=pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="PyTorch dropped it"),
        ),
        lambda model: make_fx(model)(X),
    ],
    ids=["compile", "export", "jit", "make_fx"],
)
def test_a_direct_call_is_traced_and_not_frozen(split, trace):
    traced = trace(Direct(split, hostcore.load(HERE / "scale.cpp")))
    assert torch.equal(traced(X + 1), expected(3 * (X + 1), alpha=0.5)[0])


def test_a_compiled_direct_call_follows_its_attributes(split):
    compiled = torch.compile(lambda x, a: split(x, alpha=a), fullgraph=True, backend="aot_eager")
    for alpha in (1.0, 2.0, 3.0):
        assert_same(compiled(X, alpha), expected(X, alpha=alpha))


def test_pytorch_may_be_imported_second_and_compile_the_first_call():
    script = """
import hostcore, torch
double = torch.compile(lambda x: hostcore.add(x, x), fullgraph=True, backend="eager")
print(double(torch.ones(2)).tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[2.0, 2.0]\n"


def test_a_build_is_loaded_without_sources_compiler_or_pytorch(tmp_path):
    command = [sys.executable, "-m", "hostcore", "build", HERE / "split", "-o", tmp_path / "made"]
    subprocess.run(command, check=True)
    shutil.move(tmp_path / "made", tmp_path / "shipped")
    script = """
import os, sys
os.environ.update(PATH="", CXX="none", HOSTCORE_CACHE="cache")
import hostcore, numpy
print(hostcore.load("shipped")(numpy.ones((1, 4), "f4"), alpha=3).head, "torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == "[[3. 3.]] False\n" and not (tmp_path / "cache").exists()
    with pytest.raises(hostcore.InputError, match="was built for Ascend910B1"):
        hostcore.load(tmp_path / "shipped")(X, chip="310P")
    with pytest.raises(hostcore.InputError, match="has no Other; it has Split"):
        hostcore.load(f"{tmp_path}/shipped:Other")
