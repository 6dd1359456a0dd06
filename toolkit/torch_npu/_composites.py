"""PyTorch's operators that the fallback to the CPU cannot serve, in terms of those that it can."""

import functools
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

_library = torch.library.Library("aten", "IMPL")
_every_operator = torch.library.Library("_", "IMPL")

# Under autocast. Other operators keep their inputs' types.
_IN_HALF = (
    "addbmm addmm addmv baddbmm bmm conv1d conv2d conv3d conv_transpose1d conv_transpose2d.input "
    "conv_transpose3d.input convolution einsum linear matmul mm mv prelu "
    "scaled_dot_product_attention"
)
_IN_FLOAT = (
    "binary_cross_entropy_with_logits cross_entropy_loss cumsum exp group_norm kl_div l1_loss "
    "layer_norm log log_softmax.int mse_loss nll_loss pow.Tensor_Scalar pow.Tensor_Tensor "
    "reciprocal rsqrt smooth_l1_loss softmax.int softplus sum sum.dim_IntList"
)


def _autocast(name: str, is_half: bool, /, *arguments: Any, **keywords: Any) -> Any:
    dtype = torch.get_autocast_dtype("npu") if is_half else torch.float32

    def cast(tensor: torch.Tensor) -> torch.Tensor:
        is_eligible = tensor.device.type == "npu" and tensor.is_floating_point()
        return tensor.to(dtype) if is_eligible and tensor.dtype != torch.float64 else tensor

    packet, _, overload = name.partition(".")
    operator = getattr(getattr(torch.ops.aten, packet), overload or "default")
    key = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastPrivateUse1)
    with torch._C._ExcludeDispatchKeyGuard(key):
        return operator(*tree_map_only(torch.Tensor, cast, arguments), **keywords)


def _dropout(x: torch.Tensor, p: float, train: bool | None) -> tuple[torch.Tensor, torch.Tensor]:
    """The CPU's version takes no generator, and would draw from the CPU's."""
    p = 0.0 if train is False else p
    kept = torch.empty_like(x, dtype=torch.bool).bernoulli_(1 - p)
    return x * kept * (1 / (1 - p) if p < 1 else 0), kept


def _gates(gates: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    inputs: torch.Tensor, hiddens: torch.Tensor, cell: torch.Tensor, *biases: torch.Tensor | None
) -> tuple[torch.Tensor, ...]:
    gates = sum(map(_gates, (inputs, hiddens), (*biases, None, None)))
    admit, forget, new, emit = torch.chunk(gates, 4, 1)
    cell = forget.sigmoid() * cell + admit.sigmoid() * new.tanh()
    return emit.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru_cell(
    inputs: torch.Tensor, hiddens: torch.Tensor, state: torch.Tensor, *biases: torch.Tensor | None
) -> tuple[torch.Tensor, ...]:
    x, h = (each.chunk(3, 1) for each in map(_gates, (inputs, hiddens), (*biases, None, None)))
    new = (x[2] + (x[0] + h[0]).sigmoid() * h[2]).tanh()
    return new + (x[1] + h[1]).sigmoid() * (state - new), state.new_empty(0)


def _clear(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.set_(tensor.new_empty(0))


def register() -> None:
    _library.impl("native_dropout", _dropout, "PrivateUse1")
    _library.impl("set_", _clear, "PrivateUse1")
    # PyTorch uses these on every device but the CPU. Autograd follows their parts.
    for key in ("PrivateUse1", "AutogradPrivateUse1"):
        _library.impl("_thnn_fused_lstm_cell", _lstm_cell, key)
        _library.impl("_thnn_fused_gru_cell", _gru_cell, key)
    _every_operator.fallback(torch.library.fallthrough_kernel, "AutocastPrivateUse1")
    for names, is_half in ((_IN_HALF, True), (_IN_FLOAT, False)):
        for name in names.split():
            _library.impl(name, functools.partial(_autocast, name, is_half), "AutocastPrivateUse1")
