"""A transformer block whose norm and activation come from a namespace of operators."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Reference:
    """The two operators in plain PyTorch."""

    @staticmethod
    def row_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> Tensor:
        return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + epsilon) * gamma

    @staticmethod
    def gated_silu(x: Tensor) -> Tensor:
        gate, value = x.chunk(2, -1)
        return functional.silu(gate) * value


def attach_backward(namespace: str) -> None:
    """There are no kernels for the gradients, so PyTorch computes them."""

    def save(ctx: Any, inputs: Any, output: Tensor) -> None:
        ctx.save_for_backward(*inputs[:2])
        ctx.attributes = inputs[2:]

    def norm_backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        (x, gamma), (epsilon,) = ctx.saved_tensors, ctx.attributes
        scale = torch.rsqrt(x.square().mean(-1, keepdim=True) + epsilon)
        unit, weighted = x * scale, grad * gamma
        grad_x = scale * (weighted - unit * (weighted * unit).mean(-1, keepdim=True))
        return grad_x, (grad * unit).sum_to_size(gamma.shape), None

    def silu_backward(ctx: Any, grad: Tensor) -> Tensor:
        gate, value = ctx.saved_tensors[0].chunk(2, -1)
        sigmoid = torch.sigmoid(gate)
        grad_gate = grad * value * sigmoid * (1 + gate * (1 - sigmoid))
        return torch.cat([grad_gate, grad * gate * sigmoid], -1)

    torch.library.register_autograd(f"{namespace}::row_norm", norm_backward, setup_context=save)
    torch.library.register_autograd(f"{namespace}::gated_silu", silu_backward, setup_context=save)


class Block(nn.Module):
    def __init__(self, operators: Any = Reference, width: int = 36, heads: int = 4) -> None:
        super().__init__()
        self.operators, self.heads = operators, heads
        self.gammas = nn.Parameter(torch.rand(2, width) + 0.5)
        self.qkv, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.operators.row_norm(x, self.gammas[0])
        q, k, v = self.qkv(normed).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.merge(attended.transpose(1, 2).flatten(2))
        normed = self.operators.row_norm(x, self.gammas[1], epsilon=1e-5)
        return x + self.down(self.operators.gated_silu(self.up(normed)))


def blocks(operators: Any) -> tuple[Block, Block]:
    """A block on these operators, and one with the same weights in plain PyTorch."""
    reference = Block()
    block = copy.deepcopy(reference)
    block.operators = operators
    return block, reference


def output_and_gradients(block: nn.Module, x: Tensor) -> list[Tensor]:
    output = block(x)
    output.square().mean().backward()
    return [output.detach().cpu(), *(weight.grad.cpu() for weight in block.parameters())]
