"""Test data, and tests for some chips only."""

import unittest
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

import torch_npu


def get_npu_device() -> str:
    return "npu:0"


def create_common_tensor(
    item: Sequence[Any], minValue: float, maxValue: float, device: str | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """The same uniform data on the CPU and the npu. `item` is [dtype, format or -1, shape]."""
    dtype, npu_format, shape = item[:3]
    on_cpu = torch.from_numpy(np.random.uniform(minValue, maxValue, shape).astype(dtype))
    on_npu = on_cpu.to(device or get_npu_device())
    return on_cpu, on_npu if npu_format == -1 else torch_npu.npu_format_cast(on_npu, npu_format)


def SupportedDevices(supported_devices: Sequence[str]) -> Callable[[Any], Any]:
    """Skips a test unless the first ten letters of the chip's name are listed."""
    name = torch_npu.npu.get_device_name()[:10]
    return unittest.skipUnless(name in supported_devices, f"not supported on {name}")
