#!/usr/bin/env python3
"""Tests samples/pytorch, which must be on the PYTHONPATH: on the simulator, and with each framework that has a GPU."""
import importlib
import random
import sys
import unittest
from array import array

import ptxx_ops
import ptxx_ops_native as native

SIMULATOR = (-1, 0, None)


def upload(floats, place=SIMULATOR):
    return native.upload(place, array("f", floats).tobytes())


def download(capsule):
    return array("f", native.download(SIMULATOR, capsule)).tolist()


def framework(name, has_gpu):
    try:
        module = importlib.import_module(name)
    except ImportError:
        raise unittest.SkipTest(f"{name} is not installed") from None
    if not has_gpu(module):
        raise unittest.SkipTest(f"{name} needs a GPU")
    return module


class OnTheSimulator(unittest.TestCase):
    def test_the_kernel_and_the_sort_work_in_place(self):
        x = upload([3, -0.25, -2, 1])
        native.shrink(SIMULATOR, x, 0.5)
        self.assertEqual(download(x), [2.5, 0, -1.5, 0.5])
        native.sort_in_place(SIMULATOR, x)
        self.assertEqual(download(x), [-1.5, 0, 0.5, 2.5])

    def test_mistakes_become_pythons_exceptions(self):
        x = upload([2, 1])
        self.assertRaisesRegex(TypeError, "holds f32, not i64", native.sort_with_indices, SIMULATOR, x, x, x)
        self.assertRaises(ValueError, native.sort_in_place, SIMULATOR, "no capsule")
        self.assertRaisesRegex(ValueError, "lengths must match", native.upload, SIMULATOR, b"12345")
        self.assertRaisesRegex(TypeError, "not list", ptxx_ops.sort, [2, 1])

    def test_an_allocator_that_is_full_or_raises_leaves_the_keys_intact(self):
        keys = [float(key) for key in random.Random(1).sample(range(50_000), 50_000)]
        x = upload(keys)
        self.assertRaisesRegex(MemoryError, "allocator", native.sort_in_place, (-1, 0, lambda size: None), x)
        self.assertRaises(ZeroDivisionError, native.sort_in_place, (-1, 0, lambda size: 1 / 0), x)
        self.assertEqual(download(x), keys)


class WithPyTorch(unittest.TestCase):
    def setUp(self):
        self.torch = framework("torch", lambda torch: torch.cuda.is_available())

    def test_every_type_sorts_as_pytorch_does(self):
        torch = self.torch
        for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.int32, torch.int64):
            for size in (0, 1001):
                x = (torch.randn(size + 1, device="cuda") * 100).to(dtype)[1:]
                for ours, theirs in zip(ptxx_ops.sort(x), torch.sort(x, stable=True)):
                    self.assertTrue(torch.equal(ours, theirs), (dtype, size))

    def test_work_follows_the_current_stream_and_scratch_comes_from_the_pool(self):
        torch = self.torch
        with torch.cuda.stream(torch.cuda.Stream()):
            source = torch.randn(1 << 22, device="cuda")
            x = ptxx_ops.sort_(torch.zeros_like(source))
            torch.cuda.reset_peak_memory_stats()
            before = torch.cuda.memory_allocated()
            torch.cuda._sleep(200_000_000)
            ptxx_ops.sort_(x.copy_(source))
            self.assertFalse(torch.cuda.current_stream().query())
            self.assertGreaterEqual(torch.cuda.max_memory_allocated() - before, x.nbytes)
            self.assertEqual(torch.cuda.memory_allocated(), before)
            self.assertTrue(torch.equal(x, source.sort().values))

    def test_a_full_pool_is_a_memory_error(self):
        torch = self.torch
        x = torch.randn(1 << 24, device="cuda")
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(1e-6)
        self.addCleanup(torch.cuda.set_per_process_memory_fraction, 1.0)
        self.assertRaises(MemoryError, ptxx_ops.sort_, x)

    def test_pytorch_can_capture_a_sort(self):
        torch = self.torch
        x = torch.zeros(1 << 22, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            ptxx_ops.sort_(x)
        for _ in range(2):
            expected = x.normal_().sort().values
            graph.replay()
            self.assertTrue(torch.equal(x, expected))

    def test_pytorch_takes_over_a_buffer(self):
        self.assertEqual(self.torch.from_dlpack(upload([1, 2], (0, 0, None))).mul(2).tolist(), [2, 4])

    def test_unsuitable_tensors_are_refused(self):
        x = self.torch.zeros(4, 4, device="cuda")
        self.assertRaisesRegex(ValueError, "not contiguous", ptxx_ops.shrink_, x.T, 1)
        self.assertRaisesRegex(ValueError, "not contiguous", ptxx_ops.sort_, x[:, 0])
        self.assertRaisesRegex(ValueError, "one dimension", ptxx_ops.sort_, x)
        self.assertRaisesRegex(TypeError, "holds bool, not f32", ptxx_ops.shrink_, x.bool(), 1)
        self.assertRaisesRegex(ValueError, "on cpu", ptxx_ops.sort_, x.cpu())


class WithCuPy(unittest.TestCase):
    def test_a_slice_sorts_with_scratch_from_the_pool(self):
        cupy = framework("cupy", lambda cupy: cupy.cuda.is_available())
        host = array("f", random.Random(2).sample(range(100_000), 100_000))
        pool = cupy.cuda.MemoryPool()
        with cupy.cuda.Stream(non_blocking=True):
            x = cupy.asarray(host)
            with cupy.cuda.using_allocator(pool.malloc):
                ptxx_ops.sort_(x[3:])
            self.assertEqual(x.tolist(), list(host[:3]) + sorted(host[3:]))
            self.assertEqual(ptxx_ops.sort(cupy.asarray([5, 3, 4]))[1].tolist(), [1, 2, 0])
        self.assertGreater(pool.total_bytes(), 0)
        self.assertEqual(pool.used_bytes(), 0)


if __name__ == "__main__":
    outcome = unittest.main(exit=False).result
    for test, reason in outcome.skipped:
        print(f"{test.id()}: SKIPPED: {reason}")
    sys.exit(not outcome.wasSuccessful())
