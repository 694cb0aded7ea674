"""A ptxx kernel and ptxx's sort on PyTorch tensors and CuPy arrays.

Each call runs on the framework's current stream, takes its scratch from the framework's pool, copies nothing and does
not wait.
"""
import sys

import ptxx_ops_native as native


def shrink_(x, by):
    """Moves each float32 toward zero by at most `by`, in place."""
    native.shrink(_framework(x).place(x), _capsule(x), by)
    return x


def sort_(x):
    """Sorts one dimension in place."""
    native.sort_in_place(_framework(x).place(x), _capsule(x))
    return x


def sort(x):
    """The sorted values and their int64 indices, as `torch.sort(x, stable=True)` gives them."""
    framework = _framework(x)
    place = framework.place(x)
    values, indices = framework.outputs(x)
    native.sort_with_indices(place, _capsule(x), _capsule(values), _capsule(indices))
    return values, indices


class _PyTorch:
    @staticmethod
    def place(x):
        torch = sys.modules["torch"]
        device = x.device
        if not x.is_cuda:
            raise ValueError(f"the tensor is on {device}; move it to a GPU")

        def allocate(size):
            try:
                memory = torch.empty(size, dtype=torch.uint8, device=device)
            except torch.cuda.OutOfMemoryError:
                return None
            return memory.data_ptr(), memory

        return device.index, torch.cuda.current_stream(device).cuda_stream, allocate

    @staticmethod
    def outputs(x):
        return x.new_empty(x.shape), x.new_empty(x.shape, dtype=sys.modules["torch"].int64)


class _CuPy:
    @staticmethod
    def place(x):
        cupy = sys.modules["cupy"]
        if x.device.id != cupy.cuda.runtime.getDevice():
            raise ValueError(f"the array is on GPU {x.device.id}; make that the current device")

        def allocate(size):
            try:
                memory = cupy.cuda.alloc(size)
            except cupy.cuda.memory.OutOfMemoryError:
                return None
            return memory.ptr, memory

        return x.device.id, cupy.cuda.get_current_stream().ptr, allocate

    @staticmethod
    def outputs(x):
        cupy = sys.modules["cupy"]
        return cupy.empty(x.shape, x.dtype), cupy.empty(x.shape, cupy.int64)


def _framework(x):
    if "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor):
        return _PyTorch
    if "cupy" in sys.modules and isinstance(x, sys.modules["cupy"].ndarray):
        return _CuPy
    raise TypeError(f"expected a PyTorch tensor or a CuPy array, not {type(x).__name__}")


def _capsule(x):
    # The work goes on the framework's own stream, so there is nothing for it to synchronise.
    return x.__dlpack__(stream=-1)
