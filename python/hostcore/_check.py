"""Sweeps shapes, dtypes and tilings under the checker, and against a reference."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from . import _native, _reference
from ._compare import describe_criterion
from ._errors import Finding, InputError
from ._operators import Operator, OperatorLike, _with_options, as_operator
from ._problem import Attributes, Shapes, describe
from ._spread import run_all

Range = tuple[float, float]


@dataclass(frozen=True)
class CheckResult:
    """True when no error was found. `commands[i]` shows `findings[i]` on its smallest case.

    `details` is what `hostcore check --json` prints, with the keys and lines that never ran.
    """

    cases: int
    refused: int
    findings: list[Finding]
    commands: list[str]
    summary: str = field(repr=False)
    details: dict[str, Any] = field(repr=False)
    junit: str = field(repr=False)

    def __bool__(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    def __str__(self) -> str:
        parts = [
            f"{each}  rerun: {line}\n"
            for each, line in zip(self.findings, self.commands, strict=True)
        ]
        return "".join(parts) + self.summary.rstrip()


@dataclass(frozen=True)
class Recipe:
    """All that a sweep is made from, in a form that can be pickled."""

    op: Operator
    request: dict[str, Any]

    def prepare(self) -> "_native.Sweep":
        return _native.Sweep(self.op.native, self.request)


def _as_array(data: bytes, dtype: str, shape: list[int]) -> Any:
    return np.frombuffer(data, getattr(ml_dtypes, dtype, dtype)).reshape(shape).copy()


def _call_reference(
    function: Callable[..., Any] | None, inputs: Sequence[Any], attributes: str
) -> list[Any] | tuple[str, bool]:
    arrays = [each and _as_array(*each) for each in inputs]
    try:
        return _reference.call(function, arrays, attributes)
    except Exception as error:
        # The first frame is this one.
        trace = error.__traceback__
        text = _reference.describe_error(error.with_traceback(trace and trace.tb_next))
        return text, _reference.declines(error)


def _names_functions(cases: str | os.PathLike[str]) -> bool:
    return os.path.isfile(cases) and b'"calc_expect_func_file"' in Path(cases).read_bytes()


def make_recipe(
    op: OperatorLike,
    shape: Shapes | None = None,
    dtype: object = None,
    *,
    reference: Callable[..., Any] | None = None,
    criteria: Mapping[str, Any] | None = None,
    cases: str | os.PathLike[str] | None = None,
    dims: Mapping[str, int | Iterable[int]] | None = None,
    ranges: Range | Mapping[str, Range] | None = None,
    attrs: Attributes | None = None,
    out_dtype: object = None,
    out_shape: Shapes | None = None,
    seed: int = 0,
    auto_sync: bool | None = None,
    fail_on_warnings: bool | None = None,
    suppress: Sequence[str] = (),
    lines: bool = True,
    **options: object,
) -> Recipe:
    operator = as_operator(op)
    attrs, options = operator.signature.take_attributes({**options, "attrs": attrs})
    suppress = [suppress] if isinstance(suppress, str) else list(suppress)
    switches = " --no-auto-sync" if auto_sync is False else ""
    switches += " --fail-on-warnings" if fail_on_warnings else ""
    switches += "".join(f" --suppress {shlex.quote(each)}" for each in suppress)
    by_output = {name: each for name, each in (criteria or {}).items() if isinstance(each, Mapping)}
    if general := {name: each for name, each in (criteria or {}).items() if name not in by_output}:
        by_output[""] = general
    if reference is not None:
        file = getattr(getattr(reference, "__code__", None), "co_filename", "FILE.py")
        switches += f" --reference {shlex.quote(file)}"
    by_input = ranges if isinstance(ranges, Mapping) else {"": ranges} if ranges else {}
    compares = reference is not None or (cases is not None and _names_functions(cases))
    if criteria and not compares:
        raise InputError("criteria judge the outputs against a reference, so give one")
    request = {
        "problem": describe(shape, dtype, attrs, out_dtype, out_shape),
        "options": _with_options(options),
        "reference": reference and partial(_call_reference, reference),
        "listed_reference": partial(_call_reference, None) if compares else None,
        "criteria": {name: describe_criterion(**each) for name, each in by_output.items()},
        "case_file": "" if cases is None else os.path.abspath(cases),
        "dims": {
            name: [int(length) for length in (each if isinstance(each, Iterable) else [each])]
            for name, each in (dims or {}).items()
        },
        "ranges": {name: (float(low), float(high)) for name, (low, high) in by_input.items()},
        "seed": seed,
        "auto_sync": auto_sync,
        "fail_on_warnings": fail_on_warnings,
        "suppress": suppress,
        "lines": bool(lines),
        "command_start": shlex.join(
            ["hostcore", "test" if compares else "check", operator.source, *operator.flags]
        ),
        "command_end": switches,
    }
    return Recipe(operator, request)


def check(
    op: OperatorLike,
    shape: Shapes | None = None,
    dtype: object = None,
    *,
    executor: Executor | None = None,
    **arguments: Any,
) -> CheckResult:
    """Varies whatever is not given, until it has reached every tiling key that it can.

    A shape may name its dimensions, as in ["M,N", "N"], and `dims` may list each one's lengths.
    With a `reference` function, outputs are compared too: `criteria` holds keywords of `compare`,
    or such a dict under an output's name. `cases` is an msOpST JSON file to run instead. `ranges`
    is the inputs' least and greatest value, or such a pair under an input's name.

    It also takes `attrs`, `out_dtype`, `out_shape`, `seed`, `auto_sync`, `fail_on_warnings`,
    `suppress` and `lines`. An executor's workers need the project at the same path.
    """
    recipe = make_recipe(op, shape, dtype, **arguments)
    sweep = recipe.prepare()
    outcomes = None
    if executor is not None:
        outcomes = [outcome for _, outcome in sorted(run_all(recipe, sweep, executor))]
    result = sweep.conclude(outcomes)
    result["findings"] = [Finding(*row) for row in result["findings"]]
    result["details"] = json.loads(result.pop("json"))
    return CheckResult(**result)
