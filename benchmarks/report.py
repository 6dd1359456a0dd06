"""Measures hostcore beside PyTorch, NumPy and plain loops, and writes the table and the plot."""

import argparse
import ctypes
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# Idle OpenMP threads would otherwise spin through hostcore's turn, on the cores that it needs.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

import matplotlib.pyplot as plt
import numpy as np
import torch

Call = Callable[[], object]

LARGE = 32 << 20
SIDE = 4096
DTYPES = {"float": torch.float32, "half": torch.float16}
COLOURS = {"PyTorch": "#1f77b4", "NumPy": "#ff7f0e", "limit": "#7f7f7f"}


@dataclass
class Row:
    work: str
    ours: Callable[[int], object]  # repeats in C++, as a program that links hostcore would
    peers: dict[str, Call]
    calls: int = 1


@dataclass
class Result:
    work: str
    seconds: float
    speeds: dict[str, float]


class Library:
    """The C entry points of benchmarks/versus_torch."""

    def __init__(self, build: Path) -> None:
        self.library = ctypes.CDLL(str(build.resolve() / "lib" / "libbench_versus_torch.so"))

    def bind(
        self, name: str, *tensors: torch.Tensor, size: int, option: int = 0
    ) -> Callable[[int], None]:
        function = getattr(self.library, name)
        pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors]
        is_half = tensors[0].dtype == torch.float16

        def call(times: int) -> None:
            if not function(is_half, *pointers, ctypes.c_size_t(size), option, times):
                raise RuntimeError(f"{name} faulted")

        return call

    def empty(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        """Everyone gets the same page-aligned memory, already touched."""
        size = int(np.prod(shape)) * dtype.itemsize
        raw = np.zeros(size + 4096, np.uint8)
        start = -raw.ctypes.data % 4096
        return torch.from_numpy(raw[start : start + size]).view(dtype).view(shape).fill_(0)

    def random(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return self.empty(dtype, *shape).copy_(torch.randn(shape) * 3)


def elementwise_rows(library: Library, label: str, dtype: torch.dtype) -> Iterator[Row]:
    for count, size, calls in ((LARGE, "32M", 1), (1 << 20, "1M", 100), (1000, "1,000", 2000)):
        x, y, z = (
            library.random(dtype, count),
            library.random(dtype, count),
            library.empty(dtype, count),
        )
        for name, inputs in (("add", (x, y)), ("ceil", (x,))):
            if name == "ceil" and count == 1000:
                continue
            expected = getattr(torch, name)(*inputs)
            peers: dict[str, Call] = {
                "PyTorch": partial(getattr(torch, name), *inputs, out=z),
                "NumPy": partial(getattr(np, name), *(t.numpy() for t in (*inputs, z))),
            }
            if count == LARGE:
                peers["limit"] = partial(library.bind(f"limit_{name}", *inputs, z, size=count), 1)
            for tiling in ("one-call", "910B tiling") if count > 1000 else ("one-call",):
                ours = library.bind(
                    f"run_{name}", *inputs, z, size=count, option=tiling != "one-call"
                )
                z.zero_()
                ours(1)
                torch.testing.assert_close(z, expected, rtol=0, atol=0)
                yield Row(f"{name.title()}, {size} {label}, {tiling}", ours, peers, calls)


def example_rows(library: Library, label: str, dtype: torch.dtype) -> Iterator[Row]:
    x, y = library.random(dtype, SIDE, SIDE), library.empty(dtype, SIDE, SIDE)
    gamma = library.random(dtype, SIDE)
    aten = torch.ops.aten
    peers: dict[str, Callable[[], torch.Tensor]] = {
        "softmax": partial(aten._softmax.out, x, 1, False, out=y),
        # PyTorch has no form of this one that takes an output.
        "rms_norm": partial(torch.nn.functional.rms_norm, x, (SIDE,), gamma, 1e-6),
        "gelu": partial(aten.gelu.out, x, approximate="tanh", out=y),
    }
    for name, peer in peers.items():
        expected = peer().clone()
        ours = library.bind(f"run_{name}", x, gamma, y, size=SIDE)
        y.zero_()
        ours(1)
        torch.testing.assert_close(y, expected, rtol=4e-3, atol=1e-4)
        yield Row(f"{name}, 4096 x 4096 {label}", ours, {"PyTorch": peer})


def seconds_for(work: Call) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(row: Row, rounds: int) -> Result:
    def repeat(peer: Call) -> None:
        for _ in range(row.calls):
            peer()

    ours: list[float] = []
    ratios: dict[str, list[float]] = {name: [] for name in row.peers}
    for round_number in range(rounds):
        for name, peer in row.peers.items():
            # NumPy's halves are slow enough that a few rounds settle it.
            if name == "NumPy" and round_number >= 3 and ratios[name][0] > 5:
                continue
            theirs = seconds_for(partial(repeat, peer))
            ours.append(seconds_for(partial(row.ours, row.calls)))
            ratios[name].append(theirs / ours[-1])
    speeds = {name: statistics.median(values) for name, values in ratios.items()}
    return Result(row.work, statistics.median(ours) / row.calls, speeds)


def table_line(result: Result) -> str:
    micros = result.seconds * 1e6
    took = f"{micros / 1000:.1f} ms" if micros >= 1000 else f"{micros:.3g} µs"
    speeds = (f"{result.speeds[name]:.2f}" if name in result.speeds else "" for name in COLOURS)
    return f"| {result.work} | {took} | {' | '.join(speeds)} |"


def plot(results: list[Result], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(8, 0.27 * len(results) + 1.2), layout="constrained")
    for name, colour in COLOURS.items():
        rows = [index for index, result in enumerate(results) if name in result.speeds]
        axes.scatter([results[i].speeds[name] for i in rows], rows, color=colour, label=name)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 5, 10, 20, 50], ["0.5", "1", "2", "5", "10", "20", "50"])
    axes.set_yticks(range(len(results)), [result.work for result in results], fontsize=8)
    axes.set_ylim(len(results) - 0.5, -0.5)
    axes.set_xlabel("hostcore's speed over the peer's")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper right", ncols=3)
    figure.savefig(path, dpi=90)


def scaling_lines(library: Library, rounds: int) -> Iterator[str]:
    x, y = library.random(torch.float32, SIDE, SIDE), library.empty(torch.float32, SIDE, SIDE)
    one, two = (library.bind("run_gelu", x, x, y, size=SIDE, option=n) for n in (1, 2))
    speed = measure(Row("", two, {"one": partial(one, 1)}), rounds).speeds["one"]
    yield f"GELU on two threads against one: {speed:.2f}"

    x, y, z = (library.empty(torch.float32, 10 * LARGE) for _ in range(3))
    small, large = (library.bind("run_add", x, y, z, size=n * LARGE) for n in (1, 10))
    ratio = measure(Row("", small, {"large": partial(large, 1)}), 7).speeds["large"]
    yield f"Add, the time for 320M floats over that for 32M: {ratio:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--plot", type=Path, default=Path("docs/performance.png"))
    parser.add_argument("--only", choices=("elementwise", "examples", "scaling"))
    arguments = parser.parse_args()
    library = Library(arguments.build)
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    print(
        f"PyTorch {torch.__version__}, NumPy {np.__version__}, {torch.get_num_threads()} threads\n"
    )
    print("| Work | hostcore | x PyTorch | x NumPy | x the limit |\n|---|---|---|---|---|")
    results = []
    for group, rows in (("elementwise", elementwise_rows), ("examples", example_rows)):
        for label, dtype in DTYPES.items() if arguments.only in (None, group) else ():
            for row in rows(library, label, dtype):
                results.append(measure(row, arguments.rounds))
                print(table_line(results[-1]), flush=True)
    if arguments.only in (None, "scaling"):
        print("", *scaling_lines(library, arguments.rounds), sep="\n")
    if arguments.only is None:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
