"""The built-in operators, and operator projects."""

import json
import os
from collections.abc import Sequence
from typing import Any

from . import _native
from ._arrays import Array, dtype_name
from ._problem import Attributes, Shapes, describe


def add(x: Array, y: Array, *, out: Array = None, **options: object) -> Array:
    """x + y, for float16, float32, int16 or int32 arrays of one shape. `out` may be either."""
    return _native.add(x, y, out, options)


def ceil(x: Array, *, out: Array = None, **options: object) -> Array:
    """Rounds float16 or float32 up. `out` may be x."""
    return _native.ceil(x, out, options)


def matmul(
    a: Array, b: Array, *, out: Array = None, out_dtype: object = None, **options: object
) -> Array:
    """a @ b. float16, bfloat16 and float32 give float32 by default; int8 gives int32."""
    return _native.matmul(a, b, out, None if out_dtype is None else dtype_name(out_dtype), options)


class Operator:
    """A built-in by name, or an operator project by its folder, which is built on demand."""

    def __init__(self, source: str | os.PathLike[str]) -> None:
        is_built_in = source in ("add", "ceil", "matmul")
        # Absolute, so that it means the same to an executor's workers.
        self.source = os.fspath(source) if is_built_in else os.path.abspath(source)
        self.native = _native.find_operator(self.source)

    def __call__(
        self,
        *inputs: Array,
        out: Array | Sequence[Array] = None,
        attrs: Attributes | None = None,
        out_dtype: object = None,
        out_shape: Shapes | None = None,
        **options: object,
    ) -> Any:
        """Gives the output, or a tuple of several. None stands for an absent optional input."""
        outs = [] if out is None else list(out) if isinstance(out, list | tuple) else [out]
        extras = describe(attrs=attrs, out_dtype=out_dtype, out_shape=out_shape)
        results = self.native.run(list(inputs), outs, extras, options)
        return results[0] if len(results) == 1 else tuple(results)

    def __reduce__(self) -> tuple[type["Operator"], tuple[str]]:
        return Operator, (self.source,)

    def __repr__(self) -> str:
        return f"hostcore.Operator({self.source!r})"


OperatorLike = Operator | str | os.PathLike[str]


def as_operator(op: OperatorLike) -> Operator:
    return op if isinstance(op, Operator) else Operator(op)


def tiling(
    op: OperatorLike,
    shape: Shapes,
    dtype: object = None,
    *,
    attrs: Attributes | None = None,
    out_dtype: object = None,
    out_shape: Shapes | None = None,
    **options: object,
) -> dict[str, Any]:
    """What `hostcore tiling --json` prints, with `blockDim` and `tilingData`."""
    problem = describe(shape, dtype, attrs, out_dtype, out_shape)
    return dict(json.loads(as_operator(op).native.tiling(problem, options)))
