"""Output shapes for PyTorch's tensors without data, whose lengths may be symbols.

InferShape is compiled code that takes only numbers. So it is run on several sets of lengths, and
each output length is matched to a formula. Where none fits, the symbols are fixed to their present
values, and PyTorch traces again for other shapes.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from ._errors import InputError
from ._signature import Parameter

Spec = tuple[str, list[Any]]
Infer = Callable[[list[Spec | None]], list[Spec]]
# Works on numbers and on symbols alike.
Formula = Callable[[Sequence[Any]], Any]

_PROBES = 48
_LEAST_VALUES = 4
_MOST_SYMBOLS = 8


def _formulas(example: Sequence[int], result: int) -> Iterator[Formula]:
    """Simplest first. Each that has a constant takes it from the example."""
    yield lambda values: result
    for count in range(1, len(example) + 1):
        for places, combine in itertools.product(
            itertools.combinations(range(len(example)), count), (math.prod, sum)
        ):

            def term(values: Sequence[Any], at: Any = places, combine: Any = combine) -> Any:
                return combine([values[place] for place in at])

            yield from _scalings(term, term(example), result)


def _scalings(term: Formula, given: int, result: int) -> Iterator[Formula]:
    factor, divisor = result // given, max(round(given / max(result, 1)), 1)
    yield lambda values: term(values) * factor
    yield lambda values: term(values) + (result - given)
    yield lambda values: term(values) // divisor
    yield lambda values: (term(values) + divisor - 1) // divisor


def _probes(hints: Sequence[int]) -> Iterator[list[int]]:
    """Small, large, odd and aligned lengths. Some move one symbol alone, and some move them all."""
    draw = random.Random(0)
    bits = min(36 // len(hints), 24)
    for turn in range(_PROBES):
        lengths = [draw.randint(2, 2 ** draw.randint(2, bits)) for _ in hints]
        if turn % 2:
            lengths = [hint * draw.randint(1, 9) for hint in hints]
        alone = turn // 4 % len(hints)
        yield [*hints[:alone], lengths[alone], *hints[alone + 1 :]] if turn % 4 < 2 else lengths
    for place, length in itertools.product(range(len(hints)), (2, 3, 1 << 20)):
        yield [*hints[:place], length, *hints[place + 1 :]]


def _fit(infer: Infer, inputs: list[Spec | None], groups: list[list[Any]]) -> list[Spec] | None:
    """The symbols of one group are taken to be equal."""
    places = {str(symbol): place for place, group in enumerate(groups) for symbol in group}
    trials = []
    for values in _probes([_hint(group[0]) for group in groups]):
        probed = [
            spec
            and (spec[0], [n if isinstance(n, int) else values[places[str(n)]] for n in spec[1]])
            for spec in inputs
        ]
        try:
            trials.append((values, infer(probed)))
        except InputError:
            continue
    if any(len({values[i] for values, _ in trials}) < _LEAST_VALUES for i in range(len(groups))):
        return None
    example, outputs = max(trials, key=lambda trial: min(trial[0]))
    if len({tuple(len(shape) for _, shape in results) for _, results in trials}) != 1:
        return None

    fitted = []
    for index, (dtype, shape) in enumerate(outputs):
        lengths = []
        for axis, length in enumerate(shape):
            for formula in _formulas(example, length):
                if all(formula(values) == results[index][1][axis] for values, results in trials):
                    lengths.append(formula([group[0] for group in groups]))
                    break
            else:
                return None
        fitted.append((dtype, lengths))
    return fitted


def _hint(symbol: Any) -> int:
    return max(int(symbol.node.hint or 64), 2)


def with_computed_shapes(outputs: Sequence[Parameter], results: Sequence[Any]) -> list[Any]:
    """Where the kernel decides a shape, InferShape gives only its rank and a bound."""
    if not any(one.has_computed_shape for one in outputs):
        return list(results)
    unknown = torch.library.get_ctx().new_dynamic_size
    return [
        result.new_empty([unknown() for _ in result.shape]) if one.has_computed_shape else result
        for one, result in zip(outputs, results, strict=True)
    ]


def fake_outputs(infer: Infer, tensors: Sequence[Any]) -> list[Any]:
    """Empty tensors of the types and shapes that `infer` gives for these, or for None."""
    inputs = [None if each is None else (str(each.dtype), list(each.shape)) for each in tensors]
    symbols = {str(n): n for spec in inputs if spec for n in spec[1] if not isinstance(n, int)}
    outputs = None
    if 0 < len(symbols) <= _MOST_SYMBOLS:
        outputs = _fit(infer, inputs, [[symbol] for symbol in symbols.values()])
    if outputs is None and symbols:
        # InferShape may insist that some lengths agree, or broadcast them.
        alike: dict[int, list[Any]] = {}
        for symbol in symbols.values():
            alike.setdefault(_hint(symbol), []).append(symbol)
        if len(alike) <= _MOST_SYMBOLS and (outputs := _fit(infer, inputs, list(alike.values()))):
            for first, *others in alike.values():
                for other in others:
                    torch._check(first == other)
    if outputs is None:
        outputs = infer([spec and (spec[0], [int(n) for n in spec[1]]) for spec in inputs])
    like = next(each for each in tensors if each is not None)
    return [like.new_empty(shape, dtype=getattr(torch, dtype)) for dtype, shape in outputs]
