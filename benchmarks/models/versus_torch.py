"""Times model kernels in the default mode, beside the faster of PyTorch's two forms."""

import argparse
import ctypes
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# Idle OpenMP threads would otherwise spin through hostcore's turn, on the cores that it needs.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

import torch
from contests import CONTESTS, MATMUL_TYPES, Contest

Call = Callable[[], object]

THREADS = (1, len(os.sched_getaffinity(0)))
ROUNDS = 15
WARMING_SECONDS = 0.003
# A peer that is this many times slower sits out, but not for one or two rounds on fresh pages.
HOPELESS, LEAST_ROUNDS = 10, 3
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


@dataclass
class Speeds:
    """Ours over the faster peer's, and over the plain loop's."""

    of_peer: float
    of_limit: float | None

    def __str__(self) -> str:
        peer = f"{self.of_peer:.2f}" if self.of_peer < 10 else f"{self.of_peer:.0f}"
        return peer if self.of_limit is None else f"{peer} ({self.of_limit:.2f})"


def keep_freed_memory() -> None:
    """PyTorch allocates its results, and should not pay for fresh pages when hostcore does not."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_MMAP_MAX, 0)
    mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def seconds_for(work: Call) -> float:
    """Of one call after others, when the caches are its own and a rival's threads have gone idle."""
    warm = time.perf_counter() + WARMING_SECONDS
    while time.perf_counter() < warm:
        work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(calls: list[Call]) -> list[float]:
    """They take turns. The first is hostcore's."""
    times: list[list[float]] = [[] for _ in calls]
    for done in range(ROUNDS):
        for call, own in zip(calls, times, strict=True):
            if done < LEAST_ROUNDS or min(own) < HOPELESS * min(times[0]):
                own.append(seconds_for(call))
    return [statistics.median(own) for own in times]


def plain_loops(library: ctypes.CDLL, contest: Contest, threads: int) -> list[Call]:
    if contest.traffic is None:
        return []
    x, y, result = contest.traffic

    def move(z: torch.Tensor | None, stream: bool) -> None:
        pointers = (ctypes.c_void_p(None if t is None else t.data_ptr()) for t in (x, y, z))
        library.move_bytes(*pointers, ctypes.c_size_t(x.nbytes), threads, stream)

    if result is None:
        return [partial(move, None, False)]
    # Streaming into hostcore's own result would take that out of the cache before each of its turns.
    return [partial(move, result, False), partial(move, torch.zeros_like(result), True)]


def check(contest: Contest) -> None:
    exact = torch.float64 if contest.result.dtype == torch.int32 else torch.float32
    theirs = torch.mm if exact == torch.float64 else contest.theirs
    if isinstance(theirs, partial):
        theirs = theirs.func
    expected = theirs(*(tensor.to(exact) for tensor in contest.inputs))
    torch.testing.assert_close(contest.result.to(exact), expected, rtol=1e-2, atol=2e-3)


def measure(library: ctypes.CDLL, contest: Contest, threads: int, compiles: bool) -> Speeds:
    torch.set_num_threads(threads)
    torch.compiler.reset()
    ours = partial(contest.ours, threads=threads)
    contest.result.zero_()
    ours()
    check(contest)
    forms = [contest.theirs]
    if compiles and contest.compiles:
        forms.append(torch.compile(contest.theirs))
    peers: list[Call] = [partial(form, *contest.inputs) for form in forms]
    own, *others = median_seconds([ours, *peers])
    loops = plain_loops(library, contest, threads)
    if not loops:
        return Speeds(min(others) / own, None)
    own_again, *limits = median_seconds([ours, *loops])
    return Speeds(min(others) / own, min(limits) / own_again)


def plot(results: dict[str, dict[torch.dtype, list[Speeds]]], path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(8, 0.27 * len(results) + 1.2), layout="constrained")
    for dtype in MATMUL_TYPES:
        rows = {i: row[dtype][-1].of_peer for i, row in enumerate(results.values()) if dtype in row}
        axes.scatter(list(rows.values()), list(rows), label=str(dtype).removeprefix("torch."))
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 5, 10, 100], ["0.5", "1", "2", "5", "10", "100"])
    axes.set_yticks(range(len(results)), [name.replace("`", "") for name in results], fontsize=8)
    axes.set_ylim(len(results) - 0.5, -0.5)
    axes.set_xlabel("hostcore's speed over PyTorch's, on all threads")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper right", ncols=4)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--only", nargs="+", default=[""], help="the rows that start like these")
    parser.add_argument("--eager-only", action="store_true", help="torch.compile takes minutes")
    parser.add_argument("--plot", type=Path, help="a picture to draw")
    options = parser.parse_args()
    library = ctypes.CDLL(str(options.build.resolve() / "lib" / "libbench_limit.so"))
    keep_freed_memory()
    print(f"PyTorch {torch.__version__}. Each cell is for 1 thread / {THREADS[1]} threads.\n")
    print("| Work | float | half | bfloat16 | int8 |\n|---|---|---|---|---|")
    results: dict[str, dict[torch.dtype, list[Speeds]]] = {}
    for name, (make, dtypes) in CONTESTS.items():
        if not name.startswith(tuple(options.only)):
            continue
        row = results[name] = {
            dtype: [measure(library, make(dtype), n, not options.eager_only) for n in THREADS]
            for dtype in dtypes
        }
        cells = (" / ".join(map(str, row.get(dtype, []))) for dtype in MATMUL_TYPES)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    if options.plot is not None:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
