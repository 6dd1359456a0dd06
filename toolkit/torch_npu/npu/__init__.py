"""torch.npu, which is also torch_npu.npu."""

# ruff: noqa: F403

from typing import Any

from .._backend import is_forked
from . import amp as amp
from .graphs import *
from .memory import *
from .random import *
from .streams import *
from .utils import *

_is_in_bad_fork = is_forked


def __getattr__(name: str) -> Any:
    raise AttributeError(f"hostcore's stand-in for torch_npu does not have torch.npu.{name}")
