"""Calls a user's reference function.

The command carries this file's text and runs it as a script, so it imports nothing of the package.
"""

import functools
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


def _named_by(function: Callable[..., Any], named: dict[str, Any]) -> dict[str, Any]:
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        return {}  # a function written in C, such as numpy.add
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return named
    return {name: value for name, value in named.items() if name in parameters}


@functools.lru_cache(maxsize=64)
def _names_in(path: str, _modified: int) -> dict[str, Any]:
    folder = str(Path(path).resolve().parent)
    sys.path.insert(0, folder)
    try:
        return runpy.run_path(path, run_name="reference")
    finally:
        sys.path.remove(folder)


def _call_listed(inputs: Sequence[Any], request: dict[str, Any]) -> Any:
    """msOpST's way: a dict for each input and output, and then the attributes."""
    path, separator, name = request["function"].rpartition(".py:")
    path, name = (path + ".py", name) if separator else (name, "calc_expect_func")
    function = _names_in(path, os.stat(path).st_mtime_ns).get(name)
    if not callable(function):
        raise NameError(f"{path} defines no function named {name}")
    tensors = request["tensors"]
    arguments = [(each["name"], each) for each in tensors] + list(request["attributes"].items())
    for index, array in enumerate(inputs):
        tensor = tensors[index]
        arguments[index] = tensor["name"], None if array is None else {**tensor, "value": array}
    # An output that is updated in place has its input's name, and the input is what counts.
    named = _named_by(function, dict(reversed(arguments)))
    signature = inspect.signature(function)
    try:
        signature.bind(**named)
    except TypeError:
        # Its parameters have other names than the OpDef's.
        return function(*[value for _, value in arguments[: len(signature.parameters)]])
    return function(**named)


def call(function: Callable[..., Any] | None, inputs: Sequence[Any], attributes: str) -> list[Any]:
    """Gives the outputs as NumPy arrays. The function gets only the attributes that it names.

    With no function, `attributes` describes the call of one that a case list names.
    """
    given = json.loads(attributes)
    with np.errstate(all="ignore"):
        if function is None:
            result = _call_listed(inputs, given)
        else:
            result = function(*inputs, **_named_by(function, given))
    if result is None:
        raise TypeError("it returns None")
    return [_as_numpy(each) for each in (result if isinstance(result, tuple | list) else [result])]


def declines(error: BaseException) -> bool:
    """Whether the reference leaves a case out on purpose, with unittest.SkipTest."""
    unittest = sys.modules.get("unittest.case")  # slow to import, and loaded if it was raised
    return unittest is not None and isinstance(error, unittest.SkipTest)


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


def _answer(function: Callable[..., Any] | None, request: dict[str, Any]) -> list[str | None]:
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
    function = None
    if path:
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
            reply(error=describe_error(error), declines=declines(error))
    return None


if __name__ == "__main__":
    _serve(sys.argv[1])
