"""Direct calls as PyTorch operators, for when PyTorch is recording a graph or gradients.

All that is not a tensor travels in a recipe, which is JSON and may be saved in an exported program.
"""

import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.fx.experimental.symbolic_shapes import guard_scalar
from torch.utils._pytree import tree_leaves, tree_map

from . import _native, _operators
from ._arrays import Array, dtype_name
from ._errors import InputError
from ._kernel import Kernel
from ._problem import describe
from ._symbolic import fake_outputs, with_computed_shapes

_RECIPE_VERSION = 1


def _refuse_gradient(gradient: Array, name: str) -> Array:
    raise RuntimeError(
        f"{name} has no backward; give one to hostcore.torch.register, or detach its inputs"
    )


_no_gradient = torch.library.custom_op(
    "hostcore::no_gradient",
    _refuse_gradient,
    mutates_args=(),
    schema="(Tensor g, str name) -> Tensor",
)
_no_gradient.register_fake(lambda gradient, name: gradient.new_empty(()))


def refuse_gradients(operator: Any, name: str) -> None:
    """torch.compile traces a backward before anyone wants it, so this one raises only when run."""

    def note_inputs(ctx: Any, inputs: Any, output: Any, keyword_only_inputs: Any = None) -> None:
        def gradient_maker(value: Any) -> Any:
            if not isinstance(value, torch.Tensor) or not value.requires_grad:
                return None
            shape, dtype = value.shape, value.dtype
            return lambda scalar: scalar.to(dtype).expand(shape)

        ctx.makers = [
            tree_map(gradient_maker, value) if _holds_tensors(value) else None for value in inputs
        ]

    def backward(ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        scalar = _no_gradient(next(g for g in tree_leaves(gradients) if g is not None), name)
        makers = ctx.makers[: len(ctx.needs_input_grad)]
        return tuple(tree_map(lambda make: make and make(scalar), makers))

    operator.register_autograd(backward, setup_context=note_inputs)


def _holds_tensors(value: Any) -> bool:
    return any(isinstance(leaf, torch.Tensor) for leaf in tree_leaves(value))


def _as_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return {"hex": value.hex()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else dtype_name(value)


def _write_recipe(source: str, number: int, arguments: Any, settings: Any) -> str:
    parts = {"source": source, "number": number, "arguments": arguments, "settings": settings}
    return json.dumps({"version": _RECIPE_VERSION, **parts}, default=_as_json)


_write_recipe = torch.compiler.assume_constant_result(_write_recipe)


def _constant(value: Any) -> Any:
    """torch.compile turns a number that changes into a symbol, which a recipe cannot hold."""
    if isinstance(value, Mapping):
        return {name: _constant(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_constant(item) for item in value]
    if isinstance(value, int | float | torch.SymInt | torch.SymFloat):
        return guard_scalar(value)
    return value


def _split(source: str, number: int, values: Sequence[Any], settings: Any) -> tuple[Any, str]:
    """The tensors, and a recipe in which each is the word "tensor"."""
    if any(isinstance(value, np.ndarray) for value in values):
        raise InputError("while PyTorch is recording a call, all of its arrays must be tensors")
    tensors = [value for value in values if isinstance(value, torch.Tensor)]
    arguments = ["tensor" if isinstance(value, torch.Tensor) else value for value in values]
    return tensors, _write_recipe(source, number, _constant(arguments), _constant(settings))


def _join(tensors: Sequence[Array], text: str) -> tuple[str, int, list[Any], Any]:
    recipe = json.loads(text)
    if recipe["version"] != _RECIPE_VERSION:
        raise InputError("this graph was traced with another version of hostcore; trace it again")
    left = iter(tensors)
    values = [next(left) if value == "tensor" else value for value in recipe["arguments"]]
    values = [bytes.fromhex(value["hex"]) if isinstance(value, dict) else value for value in values]
    return recipe["source"], recipe["number"], values, recipe["settings"]


# A graph may outlive what it was traced from, or be loaded by another process.
@functools.cache
def _reload(source: str) -> Any:
    if not source.startswith("["):
        return _operators.Operator(source)
    recipe = json.loads(source)
    if isinstance(recipe[1], list):
        return _operators.Operator(*recipe)
    path, entry, options = recipe
    return Kernel(path, entry, **options)


def _find(source: str, number: int) -> Any:
    return _operators.loaded.get((source, number)) or _reload(source)


def _run_call(tensors: Sequence[Array], recipe: str) -> list[Array]:
    source, number, inputs, settings = _join(tensors, recipe)
    options = settings.pop("options")
    if number == 0:
        dtype = [settings["out_dtype"]] if source == "matmul" else []
        return [getattr(_native, source)(*inputs, None, *dtype, options)]
    native = _find(source, number).native
    return list(_native.TorchCall(native, describe(**settings), options, [])(tuple(inputs)))


def _fake_call(tensors: Sequence[Array], recipe: str) -> list[Array]:
    source, number, inputs, settings = _join(tensors, recipe)
    options = settings.pop("options")
    operator, extras = _find(source, number), describe(**settings)
    results = fake_outputs(lambda specs: operator.native.infer(specs, extras, options), inputs)
    return with_computed_shapes(operator.signature.outputs, results)


def _run_launch(tensors: Sequence[Array], recipe: str) -> None:
    source, number, values, settings = _join(tensors, recipe)
    _find(source, number)._native.run(values, *settings)


_call = torch.library.custom_op(
    "hostcore::call",
    _run_call,
    mutates_args=(),
    schema="(Tensor[] tensors, str recipe) -> Tensor[]",
)
_call.register_fake(_fake_call)
refuse_gradients(_call, "an operator that hostcore calls directly")

_launch = torch.library.custom_op(
    "hostcore::launch",
    _run_launch,
    mutates_args=["tensors"],
    schema="(Tensor(a!)[] tensors, str recipe) -> ()",
)


def call(
    source: str, number: int, inputs: Sequence[Any], outs: Sequence[Array], settings: Any
) -> Sequence[Array]:
    """An operator's outputs. Number 0 stands for the functions add, ceil and matmul."""
    results: Sequence[Array] = torch.ops.hostcore.call(*_split(source, number, inputs, settings))
    if not outs:
        return results
    if [(out.dtype, out.shape) for out in outs] != [(new.dtype, new.shape) for new in results]:
        raise InputError("out does not have the dtypes and shapes of the results")
    return [out.copy_(result) for out, result in zip(outs, results, strict=True)]


def launch(source: str, number: int, values: Sequence[Any], settings: Any) -> None:
    """Runs a kernel, which may write to any of its tensors."""
    tensors, recipe = _split(source, number, values, settings)
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors):
        raise InputError("a kernel passes no gradients, so detach the tensors that require grad")
    torch.ops.hostcore.launch(tensors, recipe)
