"""Makes arrays, and handles those that the extension cannot take as they are."""

import math
import operator
import sys
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np

from . import _native
from ._errors import InputError

# A NumPy array or a PyTorch tensor. PyTorch is never imported here.
Array = Any

_DTYPES = (
    "float16",
    "float32",
    "float64",
    "bfloat16",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "bool",
)


def _torch_for(value: object) -> Any:
    torch = sys.modules.get("torch")
    return torch if torch is not None and isinstance(value, torch.Tensor) else None


def plain_tensor_classes() -> tuple[type, type] | None:
    torch = sys.modules.get("torch")
    return None if torch is None else (torch.Tensor, torch.nn.Parameter)


def torch_questions() -> tuple[Any, ...]:
    """For the extension: whether anything records a graph, whether anything else would see an
    operator's call, and what tells of derivatives."""
    torch = sys.modules["torch"]
    state = torch._C
    return (
        (
            state._is_tracing,
            state._len_torch_dispatch_stack,
            state._are_functorch_transforms_active,
        ),
        (state._is_torch_function_mode_enabled, state._autograd._profiler_enabled),
        state._is_any_autocast_enabled,
        torch.is_grad_enabled,
        vars(torch.autograd.forward_ad),
    )


def refuse_tangents(values: Sequence[Any]) -> None:
    """PyTorch takes the forward derivative of a custom operator for zero, without a word."""
    torch = sys.modules["torch"]
    if torch.autograd.forward_ad._current_level < 0:
        return
    for value in torch.utils._pytree.tree_leaves(values):
        if _torch_for(value) and torch.autograd.forward_ad.unpack_dual(value).tangent is not None:
            raise RuntimeError("an Ascend C operator has no forward derivative; detach its inputs")


def is_watched(values: Sequence[Any]) -> bool:
    """Whether PyTorch is recording what happens to these, for a graph or for gradients."""
    torch = sys.modules.get("torch")
    if torch is None:
        return False
    if not torch.compiler.is_dynamo_compiling():
        if not _native.may_be_watched(tuple(values)):
            return False
        refuse_tangents(values)
    return any(isinstance(value, torch.Tensor) for value in values)


def dtype_name(dtype: object) -> str:
    """The name of a dtype given as text, or as NumPy's or PyTorch's own."""
    is_text = isinstance(dtype, str) or type(dtype).__module__ == "torch"
    return _native.dtype_name(str(dtype) if is_text else np.dtype(dtype).name)  # type: ignore[call-overload]


def _tensor_as_numpy(torch: Any, tensor: Any, writes: bool, name: str) -> Array:
    if tensor.device.type != "cpu" or tensor.layout != torch.strided or tensor.is_nested:
        raise InputError(
            f"{name} must be a dense CPU tensor, not {tensor.layout} on {tensor.device}"
        )
    if str(tensor.dtype).removeprefix("torch.") not in _DTYPES:
        raise InputError(f"{name} is {tensor.dtype}, which hostcore does not take")
    if writes and (tensor.requires_grad or tensor.is_neg()):
        raise InputError(f"{name} requires grad or is a negated view, so it cannot be written")
    plain = tensor.detach().resolve_neg()
    if plain.dtype == torch.bfloat16:
        array = plain.view(torch.int16).numpy().view(ml_dtypes.bfloat16)
    else:
        array = plain.numpy()
    if tensor.is_neg():
        # It has been copied, and nothing written to a copy would reach the caller.
        array.flags.writeable = False
    return array


def as_dense(value: Array, writes: bool, name: str) -> tuple[Array, str, bool]:
    """Gives the value's bits as unsigned integers, its dtype, and whether it was strided. Copies
    only if it must."""
    if torch := _torch_for(value):
        value = _tensor_as_numpy(torch, value, writes, name)
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(
            f"{name} must be a NumPy array or a PyTorch tensor, not {type(value).__name__}"
        )
    array = np.asarray(value)
    if array.dtype.name not in _DTYPES:
        raise InputError(f"{name} is {array.dtype}, which hostcore does not take")
    is_strided = not array.flags.c_contiguous
    if is_strided or not (array.flags.aligned and array.dtype.isnative):
        if writes:
            raise InputError(
                f"{name} is written, so it must be C-contiguous, aligned and in native byte order"
            )
        array = np.array(array, array.dtype.newbyteorder("="), order="C")
        # Nothing written to a copy would reach the caller.
        array.flags.writeable = False
    return array.view(f"u{array.itemsize}"), array.dtype.name, is_strided


def new_array(shape: Sequence[int], dtype: str, like: object, padded: bool) -> Array:
    if dtype not in _DTYPES:
        raise InputError(f"NumPy and PyTorch have no packed {dtype}")
    # Both libraries know the plain integers of each size.
    plain = np.dtype("int16" if dtype == "bfloat16" else dtype)
    if padded:
        array = _native.allocate(math.prod(shape) * plain.itemsize).view(plain).reshape(shape)
    else:
        array = np.empty(shape, plain)
    if torch := _torch_for(like):
        tensor = torch.from_numpy(array)
        # `data`, so that autograd does not take it for a view.
        return tensor.view(torch.bfloat16).data if dtype == "bfloat16" else tensor
    return array.view(ml_dtypes.bfloat16) if dtype == "bfloat16" else array


def new_tensor(shape: Sequence[int], dtype: str) -> Array:
    if dtype not in _DTYPES:
        raise InputError(f"PyTorch has no packed {dtype}")
    torch = sys.modules["torch"]
    return torch.empty(shape, dtype=getattr(torch, dtype), device="cpu")


def zeros(shape: int | Sequence[int], dtype: object = "float32") -> Array:
    """A NumPy array padded as the device pads, for kernels that round their last store up."""
    lengths = tuple(map(operator.index, (shape,) if isinstance(shape, int | np.integer) else shape))
    if min(lengths, default=0) < 0 or math.prod(lengths) > 2**40:
        raise InputError(f"the shape {lengths} has a negative length or more than 2^40 elements")
    return new_array(lengths, dtype_name(dtype), None, True)
