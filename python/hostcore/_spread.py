"""Runs the numbered items of a sweep, here or on an executor."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from typing import Any, Protocol

# Enough pieces for a large cluster, each long enough to repay setting up its worker.
_MOST_PIECES = 256
_LEAST_PIECE = 16


class Items(Protocol):
    def __len__(self) -> int: ...
    def run(self, index: int, /) -> Any: ...


class Recipe(Protocol):
    """Can be pickled, and gives the same items in any process."""

    def prepare(self) -> Items: ...


def _run_piece(recipe: Recipe, indices: range) -> dict[int, Any]:
    items = recipe.prepare()
    return {index: items.run(index) for index in indices}


def run_all(
    recipe: Recipe, items: Items, executor: Executor, seconds: float = math.inf
) -> Iterator[tuple[int, Any]]:
    """Yields each index with its result, in any order. Stops after `seconds`, given a result."""
    deadline = time.monotonic() + seconds
    step = max(_LEAST_PIECE, math.ceil(len(items) / _MOST_PIECES))
    pieces = (range(len(items))[start : start + step] for start in range(0, len(items), step))
    pending = {executor.submit(_run_piece, recipe, piece) for piece in pieces}
    try:
        timeout = None
        while pending and timeout != 0:
            done, pending = wait(pending, timeout, FIRST_COMPLETED)
            for future in done:
                yield from future.result().items()
            timeout = None if math.isinf(deadline) else max(0.0, deadline - time.monotonic())
    finally:
        for future in pending:
            future.cancel()
