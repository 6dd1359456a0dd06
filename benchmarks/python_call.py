"""Times a tiny call of the Python package beside torch.add. Needs hostcore installed."""

import statistics
import timeit
from pathlib import Path

import torch

import hostcore


def main() -> None:
    project = hostcore.load(Path(__file__).parents[1] / "examples" / "operator_project")
    hostcore.torch.register(project, "bench::scale_add")
    tensor = torch.ones(16)
    torch.ops.bench.scale_add(tensor, tensor)
    names = {"hostcore": hostcore, "torch": torch, "t": tensor, "a": tensor.numpy()}
    for ours, theirs in (
        ("hostcore.add(a, a, out=a)", "torch.add(t, t, out=t)"),
        ("hostcore.add(t, t, out=t)", "torch.add(t, t, out=t)"),
        ("hostcore.add(a, a)", "torch.add(t, t)"),
        ("hostcore.add(t, t)", "torch.add(t, t)"),
        ("torch.ops.bench.scale_add(t, t)", "torch.ops.aten.add(t, t)"),
        ("torch.ops.bench.scale_add(t, t, 2.0)", "torch.ops.aten.add(t, t, alpha=2.0)"),
        ("torch.ops.bench.scale_add(t, t)", "torch.add(t, t)"),
    ):
        timers = [timeit.Timer(call, globals=names) for call in (ours, theirs)]
        ratios = [timers[0].timeit(2000) / timers[1].timeit(2000) for _ in range(31)]
        print(f"{ours:<38}{statistics.median(ratios):5.2f} times as long as {theirs}")


if __name__ == "__main__":
    main()
