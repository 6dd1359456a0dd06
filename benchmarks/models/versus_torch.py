"""Times a user's model kernels in the default mode, beside the faster of PyTorch's two forms."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

# Idle OpenMP threads would otherwise spin through hostcore's turn, on the cores that it needs.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

import torch
from torch.nn import functional

import hostcore

ROWS, COLUMNS, CORES = 1024, 4096, 48
DTYPES = {"float": torch.float32, "half": torch.float16, "bfloat16_t": torch.bfloat16}


def rotary(x: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    low, high = x.chunk(2, dim=1)
    return x * weights[0] + torch.cat([-high, low], dim=1) * weights[1]


# In the order of the kernel file's Work.
PEERS: dict[str, Callable[[torch.Tensor, torch.Tensor], torch.Tensor]] = {
    "Row sum": lambda x, _: x.sum(1),
    "Row maximum": lambda x, _: x.amax(1),
    "Softmax": lambda x, _: x.softmax(1),
    "SiLU": lambda x, _: functional.silu(x),
    "GELU": lambda x, _: functional.gelu(x, approximate="tanh"),
    "RMS norm": lambda x, weights: functional.rms_norm(x, (COLUMNS,), weights[0], 1e-5),
    "Layer norm": lambda x, weights: functional.layer_norm(x, (COLUMNS,), weights[0], weights[1]),
    "Rotary embedding": rotary,
    "Running maximum, by GetValue": lambda x, _: x.cummax(1).values,
}


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speed(kernel: hostcore.Kernel, name: str, dtype: torch.dtype, eager_only: bool) -> str:
    """Ours over the faster peer's, on one thread and on all."""
    x, weights = torch.randn(ROWS, COLUMNS).to(dtype), torch.randn(2, COLUMNS).to(dtype)
    expected = PEERS[name](x.float(), weights.float())
    y = torch.zeros_like(expected, dtype=dtype)
    arguments = (x, weights.float(), y, ROWS, COLUMNS, list(PEERS).index(name))
    speeds = []
    for threads in (1, len(os.sched_getaffinity(0))):
        torch.set_num_threads(threads)
        torch.compiler.reset()
        peers = [PEERS[name]] if eager_only else [PEERS[name], torch.compile(PEERS[name])]
        calls = [partial(kernel, *arguments, block_dim=CORES, threads=threads)]
        calls += [partial(peer, x, weights) for peer in peers]
        rounds = [[seconds_for(call) for call in calls] for _ in range(24)][3:]
        ours, *theirs = map(statistics.median, zip(*rounds, strict=True))
        speeds.append(f"{min(theirs) / ours:.2f}")
        torch.testing.assert_close(y.float(), expected, rtol=1e-2, atol=1e-3)
    return " / ".join(speeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=list(DTYPES))
    parser.add_argument("--eager-only", action="store_true", help="torch.compile takes minutes")
    options = parser.parse_args()
    source = Path(__file__).with_name("row_kernels.cpp")
    kernels = {name: hostcore.load(source, f"row_kernel<{name}>") for name in options.dtypes}
    print(f"| Kernel | {' | '.join(kernels)} |\n|---|{'---|' * len(kernels)}")
    for name in PEERS:
        cells = [speed(k, name, DTYPES[dtype], options.eager_only) for dtype, k in kernels.items()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
