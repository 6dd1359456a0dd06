"""Mixed precision, with the device filled in."""

import functools

import torch

autocast = functools.partial(torch.amp.autocast, "npu")
GradScaler = functools.partial(torch.amp.GradScaler, "npu")
custom_fwd = functools.partial(torch.amp.custom_fwd, device_type="npu")
custom_bwd = functools.partial(torch.amp.custom_bwd, device_type="npu")
