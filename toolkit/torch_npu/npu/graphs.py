"""Graphs: work that is captured without running, and replayed on the same memory."""

import contextlib
import itertools
import weakref
from collections.abc import Iterator
from typing import Any

from .._backend import calls
from . import streams

_pools = itertools.count(1)


def graph_pool_handle() -> tuple[int, int]:
    """Each graph keeps its own memory, so a pool only names itself."""
    return 0, next(_pools)


def is_current_stream_capturing() -> bool:
    return bool(calls.is_capturing())


class NPUGraph:
    def __init__(self) -> None:
        self._number: int | None = None
        self._pool = graph_pool_handle()

    def capture_begin(self, pool: Any = None, capture_error_mode: str = "global") -> None:
        if self._number is not None:
            raise RuntimeError("this NPUGraph already holds a capture; reset it first")
        self._pool = pool or self._pool
        calls.begin_capture()

    def capture_end(self) -> None:
        self._number = calls.end_capture()
        self._destroy = weakref.finalize(self, calls.destroy_graph, self._number)

    def replay(self) -> None:
        if self._number is None:
            raise RuntimeError("this NPUGraph holds no capture to replay")
        calls.replay(self._number)

    def reset(self) -> None:
        if self._number is not None:
            self._destroy()
        self._number = None

    def pool(self) -> tuple[int, int]:
        return self._pool


@contextlib.contextmanager
def graph(
    npu_graph: NPUGraph,
    pool: Any = None,
    stream: streams.Stream | None = None,
    auto_dispatch_capture: bool = False,
    capture_error_mode: str = "global",
) -> Iterator[None]:
    with streams.stream(stream):
        npu_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        finally:
            npu_graph.capture_end()


def make_graphed_callables(
    callables: Any,
    sample_args: Any,
    num_warmup_iters: int = 3,
    allow_unused_input: bool = False,
    pool: Any = None,
) -> Any:
    """A graphed callable computes what the callable does, only sooner, so it is given back."""
    return callables
