"""Device memory. Nothing is cached for reuse, so what is reserved is what is allocated."""

from .._backend import calls
from .utils import Device, set_device


def _usage(device: Device, resets_peak: bool = False) -> list[int]:
    set_device(device)
    return list(calls.memory_usage(resets_peak))


def empty_cache() -> None:
    calls.empty_cache()


def memory_allocated(device: Device = None) -> int:
    return _usage(device)[0]


def max_memory_allocated(device: Device = None) -> int:
    return _usage(device)[1]


def reset_peak_memory_stats(device: Device = None) -> None:
    _usage(device, resets_peak=True)


def memory_stats(device: Device = None) -> dict[str, int]:
    return {
        f"{kind}_bytes.all.{moment}": count
        for kind in ("allocated", "reserved", "active")
        for moment, count in zip(("current", "peak"), _usage(device), strict=True)
    }


memory_reserved = memory_allocated
max_memory_reserved = max_memory_allocated
reset_max_memory_allocated = reset_peak_memory_stats
