"""Makes an Ascend C operator a PyTorch operator for CPU tensors."""

import json
import keyword
import math
import re
import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import _native
from ._arrays import Array, dtype_name
from ._errors import InputError
from ._operators import OperatorLike, as_operator
from ._problem import Problem, describe
from ._shortcut import add_shortcut
from ._signature import Attribute, Signature
from ._symbolic import fake_outputs, with_computed_shapes
from ._tracing import refuse_gradients

__all__ = ["register"]

_MOST_KEPT_CALLS = 64
_OPTIONS = {
    "chip",
    "mode",
    "threads",
    "debug",
    "defines",
    "cores",
    "ub",
    "tile",
    "buffers",
    "tail",
    "scratch",
}


def _identifier(name: str) -> str:
    plain = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
    return f"{plain}_" if keyword.iskeyword(plain) else plain


def _declare_attribute(attribute: Attribute, chosen: Any) -> str:
    """A default that a schema cannot spell is None there, which means the real one."""
    name, default = _identifier(attribute.name), attribute.default
    if chosen is not None:
        # The library checks the chosen value, which may be of any type.
        return f"{attribute.type}? {name}=None"
    if default is None and not attribute.is_optional:
        return f"{attribute.type} {name}"
    if attribute.type in ("int", "bool", "int[]") and default is not None:
        return f"{attribute.type} {name}={default}"
    if attribute.type == "float" and default is not None and math.isfinite(default):
        return f"float {name}={default}"
    if attribute.type == "str" and default is not None and re.fullmatch(r"[ -~]*", default):
        return f"str {name}={json.dumps(default)}"
    return f"{attribute.type}? {name}=None"


def _schema(signature: Signature, mutates: Sequence[str], defaults: dict[str, Any]) -> str:
    """As in Python, no required positional argument may follow one that has a default."""
    declared = []
    for index, one in enumerate(signature.inputs):
        kind = f"Tensor(a{index}!)" if one.name in mutates else "Tensor"
        kind += "[]" if one.is_list else "?" if one.is_optional else ""
        has_default = all(later.is_optional for later in signature.inputs[index:])
        declared.append(f"{kind} {_identifier(one.name)}{'=None' if has_default else ''}")
    for attribute in signature.attributes:
        text = _declare_attribute(attribute, defaults.get(attribute.name))
        if "=" not in text and "*" not in declared and any("=" in each for each in declared):
            declared.append("*")
        declared.append(text)
    results = [
        f"Tensor{'[]' if one.is_list else ''} {_identifier(one.name)}" for one in signature.outputs
    ]
    return f"({', '.join(declared)}) -> ({', '.join(results)})"


class _Registered:
    """Runs and infers an operator, given its arguments as PyTorch's dispatcher passes them."""

    def __init__(
        self,
        op: OperatorLike,
        mutates: Sequence[str],
        out_dtype: object,
        out_shape: Callable[..., Any] | None,
        keywords: dict[str, Any],
    ) -> None:
        self._operator = as_operator(op)
        self.signature = self._operator.signature
        self.defaults, rest = self.signature.take_attributes(keywords)
        options = dict(rest.pop("options", None) or {})
        for name in rest.keys() - _OPTIONS:
            raise InputError(
                f"{name} is neither an option nor an attribute of {self.signature.name}; "
                "a tiling field goes in options={...}"
            )
        options = rest | options
        self._mutates, self._out_shape, self._options = mutates, out_shape, options
        self._out_dtype = None if out_dtype is None else dtype_name(out_dtype)
        self._input_count = len(self.signature.inputs)
        parameters = [*self.signature.inputs, *self.signature.outputs]
        self._is_simple = out_shape is None and not any(one.is_list for one in parameters)
        self._calls: dict[str, _native.TorchCall] = {}
        self._latest = threading.local()

    def _tensors(self, arguments: Sequence[Any]) -> tuple[list[Array], list[int]]:
        """All in order, and the lengths of the lists."""
        return self.signature.take_inputs(arguments[: self._input_count], {})[:2]

    def _describe(self, arguments: Sequence[Any], keywords: dict[str, Any], shapes: Any) -> Problem:
        names = [one.name for one in self.signature.attributes]
        attrs = dict(zip(names, arguments[self._input_count :], strict=False))
        attrs |= {name: keywords.get(_identifier(name)) for name in names if name not in attrs}
        given = {name: value for name, value in attrs.items() if value is not None}
        return describe(
            attrs=self.defaults | given,
            out_dtype=self._out_dtype,
            out_shape=shapes or None,
            list_lengths=self._tensors(arguments)[1],
        )

    def _output_shapes(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        shapes = self._out_shape(*arguments, **keywords) if self._out_shape else []
        is_one = self._out_shape and not any(isinstance(each, Sequence) for each in shapes)
        return [shapes] if is_one else list(shapes)

    def _writable(self, arguments: Sequence[Any]) -> list[int]:
        marks = [
            one.name in self._mutates
            for one, value in zip(self.signature.inputs, arguments, strict=False)
            for _ in (value if one.is_list and value else [value])
        ]
        return [place for place, is_marked in enumerate(marks) if is_marked]

    def _call_for(self, key: str, arguments: Any, keywords: Any) -> _native.TorchCall:
        extras = self._describe(arguments, keywords, self._output_shapes(arguments, keywords))
        # The dispatcher leaves out absent inputs at the end, which another call may have.
        writable = self._writable([*arguments, *[None] * self._input_count])
        if len(self._calls) == _MOST_KEPT_CALLS:
            self._calls.clear()
        call = _native.TorchCall(self._operator.native, extras, self._options, writable)
        self._calls[key] = call
        return call

    def _results(self, tensors: Sequence[Array]) -> Any:
        grouped = self.signature.group(tensors)
        return grouped[0] if len(grouped) == 1 else tuple(grouped)

    def run(self, /, *arguments: Any, **keywords: Any) -> Any:
        # Text tells apart the values that compare equal, such as 0.0 and -0.0.
        attributes = arguments[self._input_count :]
        key = repr((attributes, keywords)) if attributes or keywords else ""
        if self._is_simple:
            call = self._calls.get(key) or self._call_for(key, arguments, keywords)
            self._latest.call = call
            results = call(arguments[: self._input_count])
            return results[0] if len(results) == 1 else results
        tensors, lengths = self._tensors(arguments)
        key += repr((lengths, self._output_shapes(arguments, keywords)))
        call = self._calls.get(key) or self._call_for(key, arguments, keywords)
        return self._results(call(tuple(tensors)))

    def learn(self, dispatch: Any, /, *arguments: Any, **keywords: Any) -> tuple[Any, Any]:
        """For the shortcut. Only the dispatcher tells autograd of a store to an input."""
        self._latest.call = None
        result = dispatch(*arguments, **keywords)
        return result, None if self._mutates else self._latest.call

    def infer(self, /, *arguments: Any, **keywords: Any) -> Any:
        tensors, _ = self._tensors(arguments)
        shapes = self._output_shapes(arguments, keywords)
        # Where the shapes are given, only the types are wanted.
        placeholders = [[1] * len(shape) for shape in shapes]
        extras = self._describe(arguments, keywords, placeholders)
        native = self._operator.native
        results = fake_outputs(lambda specs: native.infer(specs, extras, self._options), tensors)
        for index, result in enumerate(results if shapes else []):
            results[index] = result.new_empty(shapes[min(index, len(shapes) - 1)])
        return self._results(with_computed_shapes(self.signature.outputs, results))


def register(
    op: OperatorLike,
    name: str,
    *,
    backward: Callable[..., Any] | None = None,
    setup_context: Callable[..., Any] | None = None,
    mutates: Sequence[str] = (),
    out_dtype: object = None,
    out_shape: Callable[..., Any] | None = None,
    **keywords: Any,
) -> Any:
    """Makes torch.ops.NAMESPACE.NAME for "NAMESPACE::NAME", and gives its definition.

    The schema comes from the OpDef, and the fake function from InferShape and InferDataType.
    `backward` and `setup_context` are those of torch.library.register_autograd, which may also be
    called later. `mutates` names the inputs that the kernel stores to. `out_shape` replaces
    InferShape: it takes the call's arguments, and gives the output's shape or a list of them.
    Any other keyword is an attribute, which it gives a new default, or an option.
    """
    if not re.fullmatch(r"[A-Za-z_]\w*::[A-Za-z_]\w*", name, flags=re.ASCII):
        raise InputError(f"an operator's name has the form namespace::name, unlike {name!r}")
    mutates = [mutates] if isinstance(mutates, str) else list(mutates)
    registered = _Registered(op, mutates, out_dtype, out_shape, keywords)
    signature = registered.signature
    if unknown := set(mutates) - {one.name for one in signature.inputs}:
        raise InputError(f"{signature.name} has no input {unknown.pop()}")

    definition = torch.library.custom_op(
        name,
        registered.run,
        mutates_args=[_identifier(each) for each in mutates],
        device_types="cpu",
        schema=_schema(signature, mutates, registered.defaults),
    )
    definition.register_fake(registered.infer)
    if backward is not None:
        definition.register_autograd(backward, setup_context=setup_context)
    elif not mutates:
        refuse_gradients(definition, name)
    add_shortcut(name, len(signature.inputs), registered.learn)
    return definition
