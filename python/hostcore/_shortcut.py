"""Lets plain eager calls of a registered operator skip PyTorch's dispatcher."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from . import _native
from ._arrays import refuse_tangents

# Runs the dispatcher on the arguments, and gives its result and the TorchCall that it led to.
Learn = Callable[..., tuple[Any, _native.TorchCall | None]]


class _Shortcut(_native.TorchShortcut):
    """Takes the place of the function through which torch.ops enters the dispatcher."""

    def __init__(self, dispatch: Any, input_count: int, learn: Learn) -> None:
        def general(*arguments: Any, **keywords: Any) -> Any:
            refuse_tangents([*arguments, *keywords.values()])
            return dispatch(*arguments, **keywords)

        super().__init__(input_count, general, functools.partial(learn, dispatch))
        functools.update_wrapper(self, dispatch)
        self._hash = hash(dispatch)

    def __hash__(self) -> int:
        """An operator's hash is this function's, and PyTorch has stored it."""
        return self._hash


def add_shortcut(name: str, input_count: int, learn: Learn) -> None:
    namespace, _, short_name = name.partition("::")
    packet = getattr(getattr(torch.ops, namespace), short_name)
    for op in (packet.default, packet):
        op._op = _Shortcut(op._op, input_count, learn)
    # TorchScript and torch.fx know an operator by that function.
    if builtins := getattr(torch.jit, "_builtins", None):
        builtins._register_builtin(packet._op, name)
