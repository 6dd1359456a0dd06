"""The device's default generator. Its numbers are not those that an NPU would draw."""

import torch

from .._backend import calls
from .utils import Device, set_device

default_generators = (calls.default_generator(),)


def manual_seed(seed: int) -> None:
    default_generators[0].manual_seed(int(seed))


def seed() -> None:
    default_generators[0].seed()


def initial_seed() -> int:
    return int(default_generators[0].initial_seed())


def get_rng_state(device: Device = None) -> torch.Tensor:
    set_device(device)
    return default_generators[0].get_state()


def set_rng_state(new_state: torch.Tensor, device: Device = None) -> None:
    set_device(device)
    default_generators[0].set_state(new_state)


manual_seed_all = manual_seed
seed_all = seed
