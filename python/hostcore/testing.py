"""For pytest and unittest."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from unittest import SkipTest

from . import _native
from ._arrays import Array
from ._check import make_recipe
from ._compare import compare
from ._errors import Finding
from ._operators import OperatorLike
from ._problem import Shapes

__all__ = ["Case", "assert_close", "cases"]


def assert_close(actual: Array, expected: Array, **arguments: Any) -> None:
    """Fails with the explanation of `hostcore.compare`, whose arguments it takes.

    With no criterion given, it uses the vendor's thresholds for the dtype.
    """
    __tracebackhide__ = True
    if all(arguments.get(name) is None for name in ("ulp", "rtol", "atol")):
        arguments.setdefault("vendor", True)
    comparison = compare(actual, expected, **arguments)
    if not comparison:
        raise AssertionError(comparison.text)


@dataclass(frozen=True)
class Case:
    """One case of a sweep. Its text suits a test's id."""

    name: str
    _sweep: _native.Sweep = field(repr=False)
    _index: int = field(repr=False)

    def __str__(self) -> str:
        return self.name

    def run(self) -> None:
        """Fails on an error of the checker or a mismatch, and skips if the case is refused."""
        __tracebackhide__ = True
        refusal, rows, command = self._sweep.judge(self._index)
        if refusal:
            raise SkipTest(refusal)
        findings = [Finding(*row) for row in rows]
        if any(finding.severity == "error" for finding in findings):
            raise AssertionError("".join(map(str, findings)) + f"rerun: {command}")


def cases(
    op: OperatorLike,
    reference: Callable[..., Any] | None = None,
    shape: Shapes | None = None,
    dtype: object = None,
    **arguments: Any,
) -> list[Case]:
    """The cases that `hostcore.check` would run, as parameters for pytest.

    @pytest.mark.parametrize("case", hostcore.testing.cases("my_op", reference), ids=str)
    def test_my_op(case):
        case.run()
    """
    sweep = make_recipe(op, shape, dtype, reference=reference, **arguments).prepare()
    return [Case(sweep.name(index), sweep, index) for index in range(len(sweep))]
