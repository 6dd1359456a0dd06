"""An operator's inputs, outputs and attributes, and how a call's arguments meet them."""

import collections
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import Array
from ._errors import InputError


class Parameter(NamedTuple):
    name: str
    is_optional: bool = False
    is_list: bool = False
    has_computed_shape: bool = False  # which only the kernel knows


class Attribute(NamedTuple):
    name: str
    type: str  # as a PyTorch schema spells it
    is_optional: bool
    default: Any  # None if it has none


def _attribute(name: str, kind: str, is_optional: bool, stored: Any) -> Attribute:
    """The OpDef stores every number in a list, and floats in 32 bits."""
    if stored is not None and kind not in ("str", "int[][]"):
        if kind.startswith("float"):
            stored = [float(str(np.float32(value))) for value in stored]
        elif kind.startswith("bool"):
            stored = [bool(value) for value in stored]
        stored = stored if kind.endswith("[]") else stored[0]
    return Attribute(name, kind, is_optional, stored)


def _named_tuple(names: Sequence[str]) -> Any:
    make: Any = collections.namedtuple
    kind = make("Outputs", names, rename=True)
    # A class that is made here cannot be found by name, so it is pickled as a plain tuple.
    kind.__reduce__ = lambda results: (tuple, (tuple(results),))
    return kind


class Signature:
    def __init__(self, native: _native.Operator) -> None:
        inputs, outputs, attributes = native.parameters()
        self.name = native.name()
        self.inputs = [Parameter(*row) for row in inputs]
        self.outputs = [Parameter(*row) for row in outputs]
        self.attributes = [_attribute(*row) for row in attributes]
        self._results = _named_tuple([output.name for output in self.outputs])

    def take_inputs(
        self, given: Sequence[Any], keywords: Mapping[str, Any]
    ) -> tuple[list[Array], list[int], dict[str, Any]]:
        """Every tensor in the OpDef's order, how many of those each list takes, and the other
        keywords. None stands for an absent tensor, and for an empty list."""
        rest = dict(keywords)
        is_flat = not any(one.name in rest for one in self.inputs) and not any(
            one.is_list and isinstance(value, list | tuple)
            for one, value in zip(self.inputs, given, strict=False)
        )
        if is_flat:
            return list(given), [], rest
        if len(given) > len(self.inputs):
            raise InputError(f"{self.name} has {len(self.inputs)} inputs, not {len(given)}")
        flat, lengths = [], []
        for index, one in enumerate(self.inputs):
            if index < len(given) and one.name in rest:
                raise InputError(f"{self.name}'s input {one.name} is given twice")
            value = given[index] if index < len(given) else rest.pop(one.name, None)
            items = list(value) if one.is_list and isinstance(value, list | tuple) else [value]
            flat += items or [None]
            lengths += [max(len(items), 1)] if one.is_list else []
        return flat, lengths, rest

    def take_attributes(self, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Those in `attrs` and those given by name, and the other keywords. None is the default."""
        rest = dict(keywords)
        attrs = dict(rest.pop("attrs", None) or {})
        for one in self.attributes:
            if one.name in rest and one.name not in attrs:
                attrs[one.name] = rest.pop(one.name)
        return {name: value for name, value in attrs.items() if value is not None}, rest

    def group(self, results: Sequence[Array]) -> list[Any]:
        """One entry for each output. Those that are lists share the spare tensors equally."""
        lists = sum(one.is_list for one in self.outputs)
        length = (len(results) - len(self.outputs)) // max(lists, 1) + 1
        left = iter(results)
        return [
            [next(left) for _ in range(length)] if one.is_list else next(left)
            for one in self.outputs
        ]

    def pack(self, results: Sequence[Array]) -> Any:
        if len(results) == 1:
            return results[0]
        return self._results(*results) if len(results) == len(self.outputs) else tuple(results)
