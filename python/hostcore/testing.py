"""For pytest and unittest."""

from typing import Any

from ._arrays import Array
from ._compare import compare

__all__ = ["assert_close"]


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
