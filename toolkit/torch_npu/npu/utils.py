"""The one device: what it is, and its settings."""

import contextlib
import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TypeAlias

import torch

from .._backend import acl, calls

Device: TypeAlias = torch.device | str | int | None

# Of these, only allow_internal_format changes anything: PyTorch's operators run on the CPU.
config = SimpleNamespace(allow_internal_format=True)
conv = SimpleNamespace(allow_hf32=True)
matmul = SimpleNamespace(allow_hf32=False)

_compiles_just_in_time = False

# By the start of the chip's name; the first that fits counts.
_SOC_VERSIONS = {
    "910B1": 220,
    "910B2": 221,
    "910B3": 223,
    "910B4": 224,
    "910_93": 250,
    "910": 101,
    "310P": 202,
    "310B": 240,
    "950": 260,
}


@dataclass(frozen=True)
class Properties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int
    L2_cache_size: int


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def init() -> None:
    """Importing torch_npu has done it."""


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: Device) -> None:
    """Refuses any other device than npu:0."""
    if isinstance(device, str):
        device = int(device) if device.isdigit() else torch.device(device)
    if isinstance(device, torch.device):
        if device.type != "npu":
            raise ValueError(f"Expected a npu device, but got: {device}")
        device = device.index
    if isinstance(device, int) and device > 0:
        raise RuntimeError(f"there is no device npu:{device}; hostcore has only npu:0")


def device(device: Device) -> contextlib.AbstractContextManager[None]:
    set_device(device)
    return contextlib.nullcontext()


def device_of(tensor: torch.Tensor) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext()


def synchronize(device: Device = None) -> None:
    """Waits for every stream, and raises a kernel's fault as a RuntimeError."""
    set_device(device)
    calls.synchronise()


def get_device_name(device: Device = None) -> str:
    set_device(device)
    name: bytes | None = acl.aclrtGetSocName()
    if name is None:
        raise RuntimeError("HOSTCORE_CHIP does not name a chip")
    return name.decode()


def get_soc_version() -> int:
    name = get_device_name().removeprefix("Ascend")
    return next((number for start, number in _SOC_VERSIONS.items() if name.startswith(start)), -1)


def mem_get_info(device: Device = None) -> tuple[int, int]:
    """The free and the total bytes, which are the host's."""
    set_device(device)
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    acl.aclrtGetMemInfo(0, ctypes.byref(free), ctypes.byref(total))
    return free.value, total.value


def get_device_properties(device: Device = None) -> Properties:
    def capability(number: int) -> int:
        value = ctypes.c_int64()
        acl.aclGetDeviceCapability(0, number, ctypes.byref(value))
        return value.value

    return Properties(get_device_name(device), mem_get_info()[1], *map(capability, range(3)))


def is_bf16_supported() -> bool:
    return get_soc_version() >= _SOC_VERSIONS["910B1"]


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16] if is_bf16_supported() else [torch.float16]


def set_compile_mode(jit_compile: bool = False) -> None:
    """Concerns the vendor's own operators, as do the options below."""
    global _compiles_just_in_time
    _compiles_just_in_time = jit_compile


def is_jit_compile_false() -> bool:
    return not _compiles_just_in_time


def set_option(option: Mapping[str, str]) -> None:
    if "ALLOW_INTERNAL_FORMAT" in option:
        config.allow_internal_format = option["ALLOW_INTERNAL_FORMAT"] == "enable"
