"""Runs Ascend C kernels on this CPU, on NumPy arrays and PyTorch tensors.

Keyword options, wherever a function takes them: `chip`, `mode`, `threads`, `cores`, `ub`, `tile`,
`buffers`, `tail`, `scratch`, `defines`, and by name any tile size of matmul or tiling field of a
project.
"""

import importlib
from typing import Any

from . import _libstdcxx  # noqa: F401

# isort: split
from . import testing
from ._arrays import zeros
from ._check import CheckResult, check
from ._compare import Comparison, compare
from ._errors import Finding, InputError, KernelFault, KernelWarning
from ._kernel import Kernel, load
from ._operators import Operator, add, ceil, matmul, tiling
from ._tune import TuneResult, tune

__all__ = [
    "CheckResult",
    "Comparison",
    "Finding",
    "InputError",
    "Kernel",
    "KernelFault",
    "KernelWarning",
    "Operator",
    "TuneResult",
    "add",
    "ceil",
    "check",
    "compare",
    "load",
    "matmul",
    "testing",
    "tiling",
    "tune",
    "zeros",
]


def __getattr__(name: str) -> Any:
    # Only this part needs PyTorch, so it is imported on first use.
    if name == "torch":
        return importlib.import_module(".torch", __name__)
    raise AttributeError(f"module 'hostcore' has no attribute {name!r}")
