"""Whether two arrays match, and if not, why."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from . import _native
from ._arrays import Array
from ._errors import InputError
from ._operators import OperatorLike, as_operator
from ._problem import Attributes, describe


@dataclass(frozen=True)
class Comparison:
    """True when the arrays match. `details` is what `hostcore compare --json` prints."""

    passed: bool
    text: str = field(repr=False)
    details: dict[str, Any] = field(repr=False)
    html: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text


def _as_array(value: Array) -> Array:
    return np.asarray(value) if isinstance(value, list | tuple | int | float) else value


def describe_criterion(
    *,
    ulp: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    vendor: bool = False,
    fraction: float = 0,
    nan: str = "equal",
    signed_zeros: bool | None = None,
) -> dict[str, Any]:
    """Checks the keywords, and puts them in the form that the library reads."""
    # In the order of the library's Criterion::Kind, after Exact.
    chosen = [ulp is not None, rtol is not None or atol is not None, bool(vendor)]
    if sum(chosen) > 1:
        raise InputError("choose one criterion: ulp, rtol with atol, or vendor")
    limits = {"ulp": ulp or 0, "rtol": rtol or 0, "atol": atol or 0, "fraction": fraction}
    for name, value in limits.items():
        if not 0 <= value <= (1 if name == "fraction" else math.inf):
            raise InputError(f"{name} cannot be {value}")
    if ulp is not None and not (ulp < 2**64 and ulp == int(ulp)):
        raise InputError(f"ulp must be a whole number that fits 64 bits, not {ulp}")
    limits["ulp"] = int(limits["ulp"])
    signed_zeros = None if signed_zeros is None else bool(signed_zeros)
    kind = chosen.index(True) + 1 if any(chosen) else 0
    return {"kind": kind, "nan": nan, "signed_zeros": signed_zeros, **limits}


def compare(
    actual: Array,
    expected: Array,
    *,
    ulp: int | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    vendor: bool = False,
    fraction: float = 0,
    nan: Literal["equal", "bits", "never"] = "equal",
    signed_zeros: bool | None = None,
    allow_vacuous: bool = False,
    reference: Array = None,
    op: OperatorLike | None = None,
    inputs: Sequence[Array] = (),
    output: int = 0,
    attrs: Attributes | None = None,
    **options: object,
) -> Comparison:
    """Compares bit for bit, unless one of `ulp`, `rtol` with `atol`, or `vendor` is given.

    With `op` and its `inputs`, wrong elements are traced to their core, tile and source line.
    With an independent `reference`, the result says which side is off. An expected array that
    is empty or almost all NaN fails, unless `allow_vacuous` is set.
    """
    criterion = describe_criterion(
        ulp=ulp,
        rtol=rtol,
        atol=atol,
        vendor=vendor,
        fraction=fraction,
        nan=nan,
        signed_zeros=signed_zeros,
    )
    criterion["allow_vacuous"] = bool(allow_vacuous)
    rerun = None
    if op is not None:
        rerun = {
            "op": as_operator(op).native,
            "inputs": list(inputs),
            "output": output,
            "extras": describe(attrs=attrs),
            "options": options,
        }
    elif len(inputs) or attrs or options:
        raise TypeError(
            f"{next(iter(options), 'inputs or attrs')} is no argument of compare without op"
        )
    passed, text, details, html = _native.compare(
        _as_array(actual), _as_array(expected), _as_array(reference), criterion, rerun
    )
    return Comparison(passed, text, json.loads(details), html)
