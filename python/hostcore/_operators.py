"""The built-in operators, and operator projects."""

import itertools
import json
import os
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from numpy import ndarray

from . import _native
from ._arrays import Array, dtype_name, is_watched
from ._problem import Attributes, Shapes, describe
from ._signature import Signature

BUILT_INS = ("add", "ceil", "matmul")

# A traced graph names an operator or a kernel by its source and its number here.
loaded: weakref.WeakValueDictionary[tuple[str, int], Any] = weakref.WeakValueDictionary()
_numbers = itertools.count(1)


def remember(source: str, callable_: object) -> int:
    number = next(_numbers)
    loaded[source, number] = callable_
    return number


def _call_as_torch_operator(
    source: str, number: int, inputs: Sequence[Array], outs: Sequence[Array], **keywords: Any
) -> Sequence[Array]:
    from . import _tracing

    return _tracing.call(source, number, inputs, outs, keywords)


def _call_built_in(name: str, inputs: Sequence[Array], out: Array, **keywords: Any) -> Array:
    return _call_as_torch_operator(name, 0, inputs, [] if out is None else [out], **keywords)[0]


def add(x: Array, y: Array, *, out: Array = None, **options: object) -> Array:
    """x + y, for float16, float32, int16 or int32 arrays of one shape. `out` may be either."""
    if type(x) is not ndarray and is_watched((x, y)):
        return _call_built_in("add", (x, y), out, options=options)
    return _native.add(x, y, out, options)


def ceil(x: Array, *, out: Array = None, **options: object) -> Array:
    """Rounds float16 or float32 up. `out` may be x."""
    if type(x) is not ndarray and is_watched((x,)):
        return _call_built_in("ceil", (x,), out, options=options)
    return _native.ceil(x, out, options)


def matmul(
    a: Array, b: Array, *, out: Array = None, out_dtype: object = None, **options: object
) -> Array:
    """a @ b. float16, bfloat16 and float32 give float32 by default; int8 gives int32."""
    if type(a) is not ndarray and is_watched((a, b)):
        dtype = out.dtype if out is not None and out_dtype is None else out_dtype
        return _call_built_in("matmul", (a, b), out, out_dtype=dtype, options=options)
    return _native.matmul(a, b, out, None if out_dtype is None else dtype_name(out_dtype), options)


class Operator:
    """A built-in by name, or by its folder a project or the output of `hostcore build`."""

    def __init__(self, source: str | os.PathLike[str], flags: Sequence[str] = ()) -> None:
        # Absolute, so that it means the same to an executor's workers.
        self.source = os.fspath(source) if source in BUILT_INS else os.path.abspath(source)
        self.flags = list(flags)
        self.native = _native.find_operator(self.source, self.flags)
        self.signature = Signature(self.native)
        self._recipe = json.dumps([self.source, self.flags]) if flags else self.source
        self._number = remember(self._recipe, self)

    def __call__(self, /, *inputs: Array, **keywords: Any) -> Any:
        """Gives the output, or a named tuple of several. None is an absent optional input.

        The keywords are inputs and attributes by name, `out`, `out_dtype`, `out_shape`, and options.
        Where an attribute and an option share a name, `attrs` and `options` tell them apart.
        """
        flat, lengths, rest = self.signature.take_inputs(inputs, keywords)
        attrs, rest = self.signature.take_attributes(rest)
        out = rest.pop("out", None)
        outs = [] if out is None else list(out) if isinstance(out, list | tuple) else [out]
        extras = {name: rest.pop(name, None) for name in ("out_dtype", "out_shape")}
        extras["list_lengths"] = lengths
        options = _with_options(rest)
        if is_watched(flat):
            results = _call_as_torch_operator(
                self._recipe, self._number, flat, outs, attrs=attrs, options=options, **extras
            )
        else:
            results = self.native.run(flat, outs, describe(attrs=attrs, **extras), options)
        return self.signature.pack(results)

    def __reduce__(self) -> tuple[type["Operator"], tuple[str, list[str]]]:
        return Operator, (self.source, self.flags)

    def __repr__(self) -> str:
        return f"hostcore.Operator({self.source!r})"


def _with_options(keywords: Mapping[str, Any]) -> dict[str, object]:
    plain = {name: value for name, value in keywords.items() if name != "options"}
    return {**plain, **(keywords.get("options") or {})}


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
    operator = as_operator(op)
    attributes, rest = operator.signature.take_attributes({**options, "attrs": attrs})
    problem = describe(shape, dtype, attributes, out_dtype, out_shape)
    return dict(json.loads(operator.native.tiling(problem, _with_options(rest))))
