"""What versus_torch.py times: each piece of work for hostcore, for PyTorch and for a plain loop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

import hostcore

ROWS, COLUMNS, CORES = 1024, 4096, 48
SHORT_ROWS, SHORT_COLUMNS, HEAD = 8192, 512, 128
TYPE_NAMES = {torch.float32: "float", torch.float16: "half", torch.bfloat16: "bfloat16_t"}


@dataclass
class Contest:
    ours: Callable[..., object]  # takes `threads`, and writes `result`
    result: Tensor
    theirs: Callable[..., Tensor]
    inputs: tuple[Tensor, ...]
    compiles: bool = True  # whether torch.compile would do anything but call the same operator
    # What a plain loop has to read twice over, and to write, if memory could be the limit.
    traffic: tuple[Tensor, Tensor, Tensor | None] | None = None


@cache
def kernel(name: str, type_name: str) -> hostcore.Kernel:
    return hostcore.Kernel(Path(__file__).with_name(f"{name}.cpp"), f"{name}<{type_name}>")


def random(dtype: torch.dtype, *shape: int) -> Tensor:
    return (torch.randn(shape) * (20 if dtype == torch.int8 else 1)).to(dtype)


def rotary(x: Tensor, weights: Tensor, head: int = COLUMNS) -> Tensor:
    low, high = x.unflatten(1, (-1, head)).chunk(2, dim=2)
    return x * weights[0] + torch.cat([-high, low], dim=2).flatten(1) * weights[1]


# In the order of row_kernel.cpp's Work.
BY_ROWS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "Row sum": lambda x, _: x.sum(1),
    "Row maximum": lambda x, _: x.amax(1),
    "Softmax": lambda x, _: x.softmax(1),
    "SiLU": lambda x, _: functional.silu(x),
    "GELU": lambda x, _: functional.gelu(x, approximate="tanh"),
    "RMS norm": lambda x, weights: functional.rms_norm(x, x.shape[1:], weights[0], 1e-5),
    "Layer norm": lambda x, weights: functional.layer_norm(x, x.shape[1:], weights[0], weights[1]),
    "Rotary embedding": rotary,
    "Running maximum, by `GetValue`": lambda x, _: x.cummax(1).values,
}
# In the order of tile_kernel.cpp's Work.
BY_TILES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "Short rows: sum": BY_ROWS["Row sum"],
    "Short rows: maximum": BY_ROWS["Row maximum"],
    "Short rows: softmax": BY_ROWS["Softmax"],
    "Short rows: RMS norm": BY_ROWS["RMS norm"],
    "Short rows: rotary": lambda x, weights: rotary(x, weights, HEAD),
    "Short rows: `SoftMax`": BY_ROWS["Softmax"],
    "Short rows: `RmsNorm`": BY_ROWS["RMS norm"],
    "Short rows: `LayerNorm`": BY_ROWS["Layer norm"],
}


def by_rows(name: str, dtype: torch.dtype) -> Contest:
    x, weights = random(dtype, ROWS, COLUMNS), random(dtype, 2, COLUMNS)
    y = torch.zeros_like(BY_ROWS[name](x, weights))
    work = list(BY_ROWS).index(name)
    ours = kernel("row_kernel", TYPE_NAMES[dtype])
    return Contest(
        partial(ours, x, weights, y, ROWS, COLUMNS, work, block_dim=CORES),
        y,
        BY_ROWS[name],
        (x, weights),
        compiles="GetValue" not in name,
        traffic=(x, x, y if y.shape == x.shape else None),
    )


def by_tiles(name: str, dtype: torch.dtype) -> Contest:
    x, weights = random(dtype, SHORT_ROWS, SHORT_COLUMNS), random(dtype, 2, SHORT_COLUMNS)
    y = torch.zeros_like(BY_TILES[name](x, weights))
    ours = kernel("tile_kernel", TYPE_NAMES[dtype])
    work = list(BY_TILES).index(name)
    call = partial(ours, x, weights, y, SHORT_ROWS, work, block_dim=CORES)
    traffic = (x, x, y if y.shape == x.shape else None)
    return Contest(call, y, BY_TILES[name], (x, weights), traffic=traffic)


def transpose(dtype: torch.dtype) -> Contest:
    x, y = random(dtype, ROWS, COLUMNS), torch.zeros(COLUMNS, ROWS, dtype=dtype)
    # As on the NPU, bfloat16 is moved as half.
    ours = kernel("transpose_kernel", "float" if dtype == torch.float32 else "half")
    call = partial(ours, x, y, ROWS, COLUMNS, block_dim=CORES)
    return Contest(call, y, lambda x: x.t().contiguous(), (x,), traffic=(x, x, y))


def attention(dtype: torch.dtype) -> Contest:
    heads, length = 4, 1024
    q, k, v, o = (random(dtype, 1, heads, length, 128) for _ in range(4))
    ours = kernel("attention_kernel", TYPE_NAMES[dtype])
    call = partial(ours, q, k, v, o, heads, length, block_dim=16)
    return Contest(call, o, functional.scaled_dot_product_attention, (q, k, v), compiles=False)


def matmul(m: int, side: int, dtype: torch.dtype) -> Contest:
    a, b = random(dtype, m, side), random(dtype, side, side)
    is_integer = dtype == torch.int8
    c = torch.zeros(m, side, dtype=torch.int32 if is_integer else dtype)
    theirs = torch._int_mm if is_integer else torch.mm
    call = partial(hostcore.matmul, a, b, out=c)
    return Contest(
        call, c, theirs, (a, b), compiles=False, traffic=(b, b, None) if m == 1 else None
    )


def add(count: int, chip: str | None, dtype: torch.dtype) -> Contest:
    x, y, z = (random(dtype, count) for _ in range(3))
    call = partial(hostcore.add, x, y, out=z, chip=chip)
    theirs = partial(torch.add, out=torch.zeros_like(z))
    return Contest(call, z, theirs, (x, y), compiles=False, traffic=(x, y, z))


FLOATS = tuple(TYPE_NAMES)
MATMUL_TYPES = (*FLOATS, torch.int8)

CONTESTS: dict[str, tuple[Callable[[torch.dtype], Contest], tuple[torch.dtype, ...]]] = {
    **{name: (partial(by_rows, name), FLOATS) for name in BY_ROWS},
    **{name: (partial(by_tiles, name), FLOATS) for name in BY_TILES},
    "Transpose": (transpose, FLOATS),
    "Flash attention": (attention, FLOATS),
    "MatMul, 1 x 4096 x 4096": (partial(matmul, 1, 4096), MATMUL_TYPES),
    "MatMul, 16 x 4096 x 4096": (partial(matmul, 16, 4096), MATMUL_TYPES),
    "MatMul, 1024 cubed": (partial(matmul, 1024, 1024), MATMUL_TYPES),
    "Add, 1M": (partial(add, 1 << 20, None), FLOATS[:2]),
    "Add, 32M": (partial(add, 32 << 20, None), FLOATS[:2]),
    "Add, 32M, a 910B's tiling": (partial(add, 32 << 20, "Ascend910B1"), FLOATS[:2]),
}
