"""Searches tilings."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._errors import InputError
from ._operators import Operator, OperatorLike, _with_options, as_operator
from ._problem import Attributes, Problem, Shapes, describe
from ._spread import run_all


@dataclass(frozen=True)
class TuneResult:
    """`best` holds the winner's settings as keyword arguments, or is None if nothing ran right.

    `details` is what `hostcore tune --json` prints.
    """

    best: dict[str, int | str] | None
    text: str = field(repr=False)
    details: dict[str, Any] = field(repr=False)
    csv: str = field(repr=False)
    html: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class _Recipe:
    op: Operator
    problem: Problem
    options: dict[str, object]
    target: str
    axes: dict[str, list[str]]

    def prepare(self) -> "_native.Tuner":
        return _native.Tuner(self.op.native, self.problem, self.options, self.target, self.axes)


def _texts(values: object) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    # A tensor's elements print as "tensor(1)".
    return [str(value) for value in (values.tolist() if hasattr(values, "tolist") else values)]


def tune(
    op: OperatorLike,
    shape: Shapes,
    dtype: object = None,
    *,
    target: Literal["npu", "cpu"] = "npu",
    vary: Mapping[str, Iterable[object]] | None = None,
    seconds: float = 120,
    attrs: Attributes | None = None,
    out_dtype: object = None,
    out_shape: Shapes | None = None,
    executor: Executor | None = None,
    **options: object,
) -> TuneResult:
    """Ranks tilings by the NPU estimate, or by runs on this CPU. `options` stay fixed.

    `vary` gives values to try for a setting, a tiling field or "define:MACRO". When the time runs
    out, or on Ctrl-C, it ranks what it has.
    """
    if executor is not None and target != "npu":
        raise InputError(
            "only the NPU ranking can use an executor: times measured side by side, "
            "or on other machines, say nothing of this CPU"
        )
    axes = {name: _texts(values) for name, values in (vary or {}).items()}
    operator = as_operator(op)
    attrs, options = operator.signature.take_attributes({**options, "attrs": attrs})
    options = _with_options(options)
    recipe = _Recipe(
        operator, describe(shape, dtype, attrs, out_dtype, out_shape), options, target, axes
    )
    tuner = recipe.prepare()
    if executor is None:
        text, details, csv, html, best = tuner.search(seconds)
    else:
        verdicts: dict[int, Any] = {}
        with contextlib.suppress(KeyboardInterrupt):
            verdicts.update(run_all(recipe, tuner, executor, seconds))
        text, details, csv, html, best = tuner.conclude(verdicts)
    settings: dict[str, int | str] | None = None
    if best is not None:
        settings = {
            name: int(value) if value.isdecimal() else value for name, value in best.items()
        }
    return TuneResult(settings, text, json.loads(details), csv, html)
