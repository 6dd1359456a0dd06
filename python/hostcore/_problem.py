"""Puts what to compute into the text that the library parses."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import dtype_name

# One for all inputs, or one for each.
Shapes = int | str | Sequence[int] | Sequence[Sequence[int | str] | None]
Attributes = Mapping[str, object]
Problem = dict[str, Any]


def _shape_text(shape: object) -> str:
    """None stands for an absent input."""
    if isinstance(shape, Iterable) and not isinstance(shape, str):
        return f"({','.join(map(str, shape))})"
    return str(shape)


def _shape_texts(shapes: Shapes | None) -> list[str]:
    if shapes is None:
        return []
    if isinstance(shapes, int | np.integer | str):
        return [str(shapes)]
    if all(isinstance(length, int | np.integer) for length in shapes):
        return [f"({','.join(map(str, shapes))})"]
    return [_shape_text(shape) for shape in shapes]


def _attribute_text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{','.join(map(_attribute_text, value))}]"
    return str(value)


def describe(
    shape: Shapes | None = None,
    dtype: object = None,
    attrs: Attributes | None = None,
    out_dtype: object = None,
    out_shape: Shapes | None = None,
    list_lengths: Sequence[int] = (),
) -> Problem:
    dtypes = [] if dtype is None else dtype if isinstance(dtype, list | tuple) else [dtype]
    return {
        "shapes": _shape_texts(shape),
        "dtypes": [dtype_name(each) for each in dtypes],
        "attrs": {name: _attribute_text(value) for name, value in (attrs or {}).items()},
        "out_dtype": [] if out_dtype is None else [dtype_name(out_dtype)],
        "out_shapes": _shape_texts(out_shape),
        "list_lengths": list(list_lengths),
    }
