#!/usr/bin/env python3
"""Runs a ptxx kernel on a PyTorch tensor and sorts it, then times the sort beside torch.sort."""
import statistics

import torch

import ptxx_ops


def milliseconds(call, reset=lambda: None):
    """The median time between two events around a call, after one that compiles."""
    times = []
    for _ in range(32):
        reset()
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.cuda.synchronize()
        start.record()
        call()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times[1:])


def compare(x):
    for ours, theirs in zip(ptxx_ops.sort(x), torch.sort(x, stable=True)):
        assert torch.equal(ours, theirs)
    copy = torch.empty_like(x)
    peer = milliseconds(lambda: torch.sort(x))
    pairs = milliseconds(lambda: ptxx_ops.sort(x))
    keys = milliseconds(lambda: ptxx_ops.sort_(copy), reset=lambda: copy.copy_(x))
    print(f"{x.numel():>11,} {str(x.dtype):<14} {peer:>10.3f} {pairs:>9.3f} {peer / pairs:>5.2f}x "
          f"{keys:>9.3f} {peer / keys:>5.2f}x")


def main():
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.randn(1_000_000, device="cuda")
        expected = torch.nn.functional.softshrink(x, 0.5).sort().values
        ptxx_ops.sort_(ptxx_ops.shrink_(x, 0.5))
        assert torch.equal(x, expected)

    print(f"Milliseconds on {torch.cuda.get_device_name()}")
    print(f"{'elements':>11} {'type':<14} {'torch.sort':>10} {'sort':>9} {'':>6} {'sort_':>9}")
    for size in (1 << 12, 1 << 16, 1 << 20, 1 << 24, 1 << 27):
        compare(torch.randn(size, device="cuda"))
    compare(torch.randint(1 << 62, (1 << 24,), device="cuda"))


if __name__ == "__main__":
    main()
