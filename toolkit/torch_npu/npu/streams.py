"""Streams and events: PyTorch's own, with torch_npu's ways to make and use them."""

import contextlib
import ctypes
from collections.abc import Iterator
from typing import Any

import torch

from .._backend import calls
from .utils import Device, set_device


class Event:
    """Its times are this CPU's, and no estimate for the NPU."""

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        # Held and not inherited from, since PyTorch's elapsed_time refuses a subclass.
        self._event = torch.Event(
            "npu", enable_timing=enable_timing, blocking=blocking, interprocess=interprocess
        )

    def record(self, stream: "Stream | None" = None) -> None:
        self._event.record(stream or current_stream())

    def wait(self, stream: "Stream | None" = None) -> None:
        self._event.wait(stream or current_stream())

    def query(self) -> bool:
        return bool(self._event.query())

    def synchronize(self) -> None:
        self._event.synchronize()

    def elapsed_time(self, end_event: "Event") -> float:
        return float(self._event.elapsed_time(end_event._event))


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Device = None, priority: int = 0, **identity: int) -> Any:
        set_device(device)
        if identity:
            return super().__new__(cls, **identity)
        return super().__new__(cls, "npu", priority=priority)

    @property
    def npu_stream(self) -> int:
        """The aclrtStream."""
        return int(self.stream_id)

    @property
    def _as_parameter_(self) -> Any:
        return ctypes.c_void_p(self.npu_stream)

    def record_event(self, event: Any = None) -> Any:
        event = Event() if event is None else event
        event.record(self)
        return event

    def wait_event(self, event: Any) -> None:
        event.wait(self)

    def wait_stream(self, stream: "Stream") -> None:
        self.wait_event(stream.record_event())


def _wrap(device: Device, plain: torch.Stream) -> Stream:
    identity = {"stream_id": plain.stream_id, "device_index": 0, "device_type": plain.device_type}
    wrapped: Stream = Stream(device, **identity)
    return wrapped


def current_stream(device: Device = None) -> Stream:
    return _wrap(device, calls.stream(False))


def default_stream(device: Device = None) -> Stream:
    return _wrap(device, calls.stream(True))


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        torch.accelerator.set_stream(stream)


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    outer = current_stream()
    set_stream(stream)
    try:
        yield
    finally:
        set_stream(outer)
