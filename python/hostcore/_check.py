"""Sweeps shapes, dtypes and tilings under the checker."""

import shlex
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

from . import _native
from ._errors import Finding, InputError
from ._operators import Operator, OperatorLike, as_operator
from ._problem import Attributes, Problem, Shapes, describe
from ._spread import run_all


@dataclass(frozen=True)
class CheckResult:
    """True when no error was found. `commands[i]` shows `findings[i]` on its smallest case."""

    cases: int
    refused: int
    findings: list[Finding]
    commands: list[str]

    def __bool__(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    def __str__(self) -> str:
        parts = [
            f"{each}  rerun: {line}\n"
            for each, line in zip(self.findings, self.commands, strict=True)
        ]
        return "".join(parts) + f"{self.cases} cases ran; {len(self.findings)} findings"


@dataclass(frozen=True)
class _Recipe:
    op: Operator
    problem: Problem
    options: dict[str, object]
    seed: int
    auto_sync: bool | None
    fail_on_warnings: bool | None
    suppress: list[str]

    def prepare(self) -> "_native.Sweep":
        return _native.Sweep(
            self.op.native,
            self.problem,
            self.options,
            self.seed,
            self.auto_sync,
            self.fail_on_warnings,
            self.suppress,
        )


def check(
    op: OperatorLike,
    shape: Shapes | None = None,
    dtype: object = None,
    *,
    attrs: Attributes | None = None,
    out_dtype: object = None,
    out_shape: Shapes | None = None,
    seed: int = 0,
    auto_sync: bool | None = None,
    fail_on_warnings: bool | None = None,
    suppress: Sequence[str] = (),
    executor: Executor | None = None,
    **options: object,
) -> CheckResult:
    """Varies whatever is not given. An executor's workers need the project at the same path."""
    problem = describe(shape, dtype, attrs, out_dtype, out_shape)
    suppress = [suppress] if isinstance(suppress, str) else list(suppress)
    recipe = _Recipe(as_operator(op), problem, options, seed, auto_sync, fail_on_warnings, suppress)
    sweep = recipe.prepare()
    refusals = []
    first_seen: dict[tuple[str, str, str, int], tuple[int, int]] = {}
    for index, (refusal, rows) in sorted(run_all(recipe, sweep, executor)):
        if refusal:
            refusals.append(refusal)
        for number, finding in enumerate(Finding(*row) for row in rows):
            first_seen.setdefault(
                (finding.id, finding.severity, finding.file, finding.line), (index, number)
            )
    if len(refusals) == len(sweep):
        raise InputError(
            f"the operator took none of the cases: {next(iter(refusals), 'there are none')}"
        )

    shrunk = [sweep.shrink(*place) for place in first_seen.values()]
    command = f"hostcore check {shlex.quote(recipe.op.source)}"
    switches = " --no-auto-sync" if auto_sync is False else ""
    switches += " --fail-on-warnings" if fail_on_warnings else ""
    switches += "".join(f" --suppress {shlex.quote(each)}" for each in suppress)
    return CheckResult(
        len(sweep) - len(refusals),
        len(refusals),
        [Finding(*row) for _, row in shrunk],
        [f"{command} {case.strip()}{switches}" for case, _ in shrunk],
    )
