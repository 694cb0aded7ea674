#!/usr/bin/env python3
"""Runs the same kernel and sort on a CuPy array, and times the sort beside cupy's."""
import cupy
from cupyx.profiler import benchmark

import ptxx_ops


def main():
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.random.standard_normal(1 << 24, dtype=cupy.float32)
        expected = cupy.sort(x - x.clip(-0.5, 0.5))
        assert cupy.array_equal(ptxx_ops.sort_(ptxx_ops.shrink_(x.copy(), 0.5)), expected)
        for name, sort in {"cupy.sort(x)": cupy.sort, "sort_(x.copy())": lambda x: ptxx_ops.sort_(x.copy())}.items():
            times = benchmark(sort, (x,), n_repeat=10, n_warmup=1).gpu_times
            print(f"{name:<16} {x.size:,} float32 in {1000 * times.mean():.3f} ms")


if __name__ == "__main__":
    main()
