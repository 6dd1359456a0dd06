"""Calls a user's reference function.

The command carries this file's text and runs it as a script, so it imports nothing of the package.
"""

import inspect
import json
import os
import runpy
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np


def _as_numpy(value: Any) -> Any:
    if value is None:
        return None
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.float() if str(value.dtype) == "torch.bfloat16" else value
    array = np.asarray(value)
    if array.dtype.kind in "OUSc":
        raise TypeError(f"it returns {array.dtype}, where an array of real numbers is needed")
    # ml_dtypes' types have no name in a .npy file.
    return array.astype(np.float32) if array.dtype.kind == "V" else array


def call(function: Callable[..., Any], inputs: Sequence[Any], attributes: str) -> list[Any]:
    """Gives the outputs as NumPy arrays. The function gets only the attributes that it names."""
    named = json.loads(attributes)
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        named = {}  # a function written in C, such as numpy.add
    else:
        if all(each.kind is not each.VAR_KEYWORD for each in parameters.values()):
            named = {name: value for name, value in named.items() if name in parameters}
    with np.errstate(all="ignore"):
        result = function(*inputs, **named)
    if result is None:
        raise TypeError("it returns None")
    return [_as_numpy(each) for each in (result if isinstance(result, tuple | list) else [result])]


def describe_error(error: BaseException) -> str:
    """One line, with the place in the function that `call` called."""
    frames = traceback.extract_tb(error.__traceback__)
    own = call.__code__.co_filename
    theirs = [each for each in frames if each.filename != own and "runpy" not in each.filename]
    place = f" at {theirs[0].filename}:{theirs[0].lineno}" if theirs else ""
    return f"raises {type(error).__name__}{place}: {error}"


def _load(path: str) -> Any:
    array = np.load(path)
    if array.dtype.kind != "V":
        return array
    try:
        import ml_dtypes
    except ImportError:
        return (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return array.view(ml_dtypes.bfloat16 if array.itemsize == 2 else ml_dtypes.int4)


def _answer(function: Callable[..., Any], request: dict[str, Any]) -> list[str | None]:
    inputs = [path and _load(path) for path in request["inputs"]]
    paths: list[str | None] = []
    for index, output in enumerate(call(function, inputs, request["attributes"])):
        path = f"{request['prefix']}{index}.npy"
        if output is not None:
            np.save(path, output)
        paths.append(None if output is None else path)
    return paths


def _serve(path: str) -> None:
    """Standard input is a socket. Each line on it is a request in JSON, and gets a line back."""

    def reply(**fields: object) -> None:
        os.write(0, json.dumps(fields).encode() + b"\n")

    sys.dont_write_bytecode = True
    sys.path[0] = str(Path(path).resolve().parent)
    try:
        function = runpy.run_path(path, run_name="reference").get("reference")
    except (Exception, SystemExit) as error:
        return reply(error=describe_error(error))
    if not callable(function):
        return reply(error="defines no function named reference")
    reply()
    for line in sys.stdin.buffer:
        try:
            reply(outputs=_answer(function, json.loads(line)))
        except Exception as error:
            reply(error=describe_error(error))
    return None


if __name__ == "__main__":
    _serve(sys.argv[1])
