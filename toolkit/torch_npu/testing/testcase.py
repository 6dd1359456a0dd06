"""A unittest.TestCase that is seeded, and compares tensors by torch_npu's rules."""

import numbers
import os
import random
import unittest
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

_Array = np.ndarray[Any, np.dtype[Any]]


def run_tests() -> None:
    unittest.main()


def _is_array(value: object) -> bool:
    return isinstance(value, torch.Tensor | np.ndarray | np.generic | numbers.Number)


def _as_array(value: Any) -> _Array:
    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    array: _Array = (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
    return array


def _distance(x: _Array, y: _Array) -> _Array:
    """|x - y|, which is 0 where both are the same infinity, and exact for large integers."""
    wide = np.result_type(x, y, np.float64)
    with np.errstate(invalid="ignore"):
        apart = np.abs(x.astype(wide) - y.astype(wide))
    if x.dtype.kind in "iu" and y.dtype.kind in "iu":
        apart = np.maximum(apart, 1)
    return np.where(x == y, 0, apart)


def _worst(x: _Array, y: _Array, distance: _Array) -> str:
    place = np.unravel_index(np.argmax(distance), distance.shape)
    return f"the worst is at {tuple(map(int, place))}: {x[place]} against {y[place]}"


class TestCase(unittest.TestCase):
    precision = 1e-5

    def run(self, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        # Not in setUp, which subclasses replace without calling it.
        seed = int(os.environ.get("SEED", 666))
        torch.manual_seed(seed)
        random.seed(seed)
        return super().run(result)

    def _pair(self, x: Any, y: Any, message: str | None = None) -> tuple[_Array, _Array]:
        first, second = _as_array(x), _as_array(y)
        if isinstance(x, numbers.Number) or isinstance(y, numbers.Number):
            first, second = first.squeeze(), second.squeeze()
        if first.shape != second.shape:
            self._refuse(f"the shapes differ: {first.shape} and {second.shape}", message)
        return first, second

    def _refuse(self, reason: str, message: str | None = None) -> None:
        self.fail(f"{reason} : {message}" if message else reason)

    def assertRtolEqual(
        self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3, message: str | None = None
    ) -> None:
        """Fails if over a share `prec` of the elements are further apart than `prec`, counted
        both absolutely and relatively. float16 uses `prec16`."""
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            super().assertEqual(len(x), len(y), message)
            for pair in zip(x, y, strict=True):
                self.assertRtolEqual(*pair, prec, prec16, message)
            return
        first, second = self._pair(x, y, message)
        are_numbers = isinstance(x, numbers.Number) or isinstance(y, numbers.Number)
        if first.dtype != second.dtype and not are_numbers:
            self._refuse(f"the dtypes differ: {first.dtype} and {second.dtype}", message)
        bound, floor = (prec16, 6e-8) if first.dtype == np.float16 else (prec, 1e-9)
        # Here two infinities are NaN apart, even if they are the same.
        distance = np.where(np.isinf(first) & np.isinf(second), np.nan, _distance(first, second))
        size = np.maximum(_distance(first, np.zeros(())), _distance(second, np.zeros(())))
        with np.errstate(invalid="ignore"):
            # Written so that NaN counts as too far.
            misses = [np.sum(~(error <= bound)) for error in (distance, distance / (size + floor))]
        if min(misses) > bound * first.size:
            self._refuse(
                f"of {first.size} elements, {misses[0]} differ by more than {bound} and "
                f"{misses[1]} do relatively; {_worst(first, second, distance)}",
                message,
            )

    def assertEqual(  # type: ignore[override]
        self,
        x: Any,
        y: Any,
        prec: float | str | None = None,
        message: str | None = None,
        allow_inf: bool = False,
        exact_dtype: bool | None = None,
        msg: str | None = None,
    ) -> None:
        """Numbers may be `prec` apart, and NaNs must coincide. The rest must be equal."""
        message = message or msg
        if isinstance(prec, str):
            prec, message = None, prec
        if isinstance(x, Mapping) and isinstance(y, Mapping):
            super().assertEqual(set(x), set(y), message)
            x, y = list(x.values()), [y[key] for key in x]
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            super().assertEqual(len(x), len(y), message)
            for pair in zip(x, y, strict=True):
                self.assertEqual(*pair, prec, message, allow_inf, exact_dtype)
        elif all(_is_array(value) or isinstance(value, list | tuple) for value in (x, y)):
            first, second = self._pair(x, y, message)
            if exact_dtype and first.dtype != second.dtype:
                self._refuse(f"the dtypes differ: {first.dtype} and {second.dtype}", message)
            bound = self.precision if prec is None else prec
            distance = np.where(np.isnan(first) & np.isnan(second), 0, _distance(first, second))
            if not np.all(distance <= bound):
                worst = _worst(first, second, distance)
                self._refuse(f"values differ by more than {bound}; {worst}", message)
        else:
            super().assertEqual(x, y, message)

    def assertNotEqual(  # type: ignore[override]
        self, x: Any, y: Any, prec: float | str | None = None, msg: str | None = None
    ) -> None:
        try:
            self.assertEqual(x, y, prec)
        except self.failureException:
            return
        self._refuse(f"{x} and {y} are equal", msg)
