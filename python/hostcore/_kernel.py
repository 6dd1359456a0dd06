"""A single kernel from a source file, and `load`."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._arrays import is_watched
from ._errors import InputError
from ._operators import Operator, remember


def _plain(value: object) -> object:
    if isinstance(value, np.void) or (isinstance(value, np.ndarray) and value.dtype.names):
        return value.tobytes()
    return value.item() if isinstance(value, np.generic) else value


_Folder = str | os.PathLike[str]


def _build_flags(include: _Folder | Sequence[_Folder], lenient: bool) -> list[str]:
    folders = [include] if isinstance(include, str | os.PathLike) else include
    for folder in folders:
        if not os.path.isdir(folder):
            raise InputError(f"include: {folder} is not a folder")
    return [f"-I{os.path.realpath(folder)}" for folder in folders] + ["--lenient"] * lenient


class Kernel:
    """One `__global__` function, built on demand."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        entry: str = "",
        *,
        chip: str | None = None,
        defines: Mapping[str, object] | None = None,
        include: _Folder | Sequence[_Folder] = (),
        lenient: bool = False,
        debug: bool = False,
    ) -> None:
        options: dict[str, object] = {"chip": chip, "defines": dict(defines or {}), "debug": debug}
        flags = _build_flags(include, lenient)
        self._native = _native.KernelFile(os.fspath(path), entry, options, flags)
        options |= {
            "include": [flag[2:] for flag in flags if flag.startswith("-I")],
            "lenient": lenient,
        }
        # Absolute, so that it means the same to a pool's workers.
        self._recipe = functools.partial(Kernel, os.path.abspath(path), entry, **options)  # type: ignore[arg-type]
        self.name = self._native.name()
        self._source = json.dumps([os.path.abspath(path), entry, options], default=str)
        self._number = remember(self._source, self)

    def __call__(
        self,
        *arguments: object,
        block_dim: int = 1,
        tiling_key: int = 0,
        mode: str | None = None,
        threads: int | None = None,
    ) -> None:
        """Takes the kernel's own arguments in order, and writes into the arrays among them.

        A struct, or the tiling behind a pointer, is given as bytes or as a NumPy record.
        """
        if not 1 <= block_dim <= 65535:
            raise InputError(f"block_dim must be from 1 to 65535, not {block_dim}")
        options: dict[str, object] = {"mode": mode, "threads": threads}
        values = [_plain(value) for value in arguments]
        if is_watched(values):
            from . import _tracing

            _tracing.launch(self._source, self._number, values, [block_dim, tiling_key, options])
        else:
            self._native.run(values, block_dim, tiling_key, options)

    def __reduce__(self) -> tuple[object, tuple[()]]:
        return self._recipe, ()

    def __repr__(self) -> str:
        return f"<hostcore.Kernel {self.name}>"


def load(
    path: str | os.PathLike[str],
    entry: str = "",
    *,
    chip: str | None = None,
    defines: Mapping[str, object] | None = None,
    include: _Folder | Sequence[_Folder] = (),
    lenient: bool = False,
    debug: bool = False,
) -> Any:
    """A `Kernel` for a file, or an `Operator` for "FOLDER" or "FOLDER:OpName".

    The folder is a project, or what `hostcore build` made of one. `defines`, `include`, `lenient` and
    `debug` are the commands' -D, -I, --lenient and --debug.
    """
    if not any(map(os.path.isdir, (path, os.fspath(path).rpartition(":")[0]))):
        return Kernel(
            path, entry, chip=chip, defines=defines, include=include, lenient=lenient, debug=debug
        )
    if entry or chip or debug:
        raise TypeError(
            "a project has no entry to choose, and takes chip and debug when it is called"
        )
    macros = [f"-D{name}={value}" for name, value in (defines or {}).items()]
    return Operator(os.path.abspath(path), _build_flags(include, lenient) + macros)
