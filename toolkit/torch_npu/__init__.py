"""hostcore's stand-in for torch_npu: a PyTorch device named npu, whose kernels run on this CPU."""

import enum
import warnings
from collections.abc import Sequence
from typing import Any

import torch

from . import _composites, npu, utils
from ._backend import calls

__all__ = ["Format", "empty_with_format", "get_npu_format", "npu", "npu_format_cast", "utils"]
__version__ = torch.__version__.partition("+")[0]

torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
_composites.register()


class Format(enum.IntEnum):
    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33


def get_npu_format(tensor: torch.Tensor) -> int:
    return int(calls.format_of(tensor))


def empty_with_format(
    size: Sequence[int],
    *,
    dtype: torch.dtype | None = None,
    device: npu.Device = None,
    acl_format: int = Format.ND,
) -> torch.Tensor:
    npu.set_device(device)
    if acl_format == Format.FRACTAL_NZ and not npu.config.allow_internal_format:
        warnings.warn("allow_internal_format is off, so the tensor is not FRACTAL_NZ", stacklevel=2)
        acl_format = Format.ND
    return calls.empty_in_format(size, dtype or torch.get_default_dtype(), acl_format)


def npu_format_cast(tensor: torch.Tensor, acl_format: int | torch.Tensor) -> torch.Tensor:
    """The same values in another layout, which is given by its number or by a tensor in it."""
    wanted = acl_format if isinstance(acl_format, int) else get_npu_format(acl_format)
    if get_npu_format(tensor) == wanted:
        return tensor
    return empty_with_format(tensor.shape, dtype=tensor.dtype, acl_format=wanted).copy_(tensor)


def npu_format_cast_(tensor: torch.Tensor, acl_format: int | torch.Tensor) -> torch.Tensor:
    tensor.data = npu_format_cast(tensor.detach(), acl_format)
    return tensor


def __getattr__(name: str) -> Any:
    raise AttributeError(f"hostcore's stand-in for torch_npu does not have torch_npu.{name}")
