// A kernel and two sorts for Python. Each function takes a stream's description, then DLPack capsules.
#include "python.hpp"

#include <ptxx/ptxx.hpp>

using namespace python;

namespace {

PyObject* shrink(PyObject* arguments) {
  constexpr u64 threads = 256;
  constexpr u64 items = 4;
  static const auto toward_zero = kernel("shrink", {.block = threads}, [](Global<f32> x, Value<u64> n, Value<f32> by) {
    for (Value i : grid_stride(n)) {
      Value old = x[i];
      x[i] = old - clamp(old, -by, by);
    }
  });

  PyObject* place = nullptr;
  PyObject* capsule = nullptr;
  f32 by = 0;
  checked(PyArg_ParseTuple(arguments, "OOf", &place, &capsule, &by));
  const Stream stream = stream_in(place);
  const Span<f32> x = from_dlpack<f32>(stream, tensor_in(capsule));
  stream.launch(toward_zero, {.grid = (x.size() + threads * items - 1) / (threads * items)}, x, x.size(), by);
  return nullptr;
}

// Calls `use` with the tensor as a span of its own type.
template <class Use>
void with_keys(const Stream& stream, const DLTensor& tensor, const Use& use) {
  if (tensor.ndim != 1) { throw Error(ErrorKind::length, "sort: the tensor must have one dimension"); }
  const auto is_one_of = [&]<class... Types>(Types...) {
    return ((holds<Types>(tensor) && (use(from_dlpack<Types>(stream, tensor)), true)) || ...);
  };
  if (!is_one_of(f16{}, bf16{}, f32{}, f64{}, i32{}, i64{})) {
    throw Error(ErrorKind::type, "sort: the tensor must hold floats, int32 or int64");
  }
}

PyObject* sort_in_place(PyObject* arguments) {
  PyObject* place = nullptr;
  PyObject* capsule = nullptr;
  checked(PyArg_ParseTuple(arguments, "OO", &place, &capsule));
  const Stream stream = stream_in(place);
  with_keys(stream, tensor_in(capsule), [&](auto keys) { radix_sort(stream, keys); });
  return nullptr;
}

PyObject* sort_with_indices(PyObject* arguments) {
  PyObject* place = nullptr;
  PyObject* in = nullptr;
  PyObject* out = nullptr;
  PyObject* indices = nullptr;
  checked(PyArg_ParseTuple(arguments, "OOOO", &place, &in, &out, &indices));
  const Stream stream = stream_in(place);
  with_keys(stream, tensor_in(in), [&]<class Key>(Span<Key> keys) {
    radix_sort_pairs(stream, keys, counting<i64>(keys.size()), from_dlpack<Key>(stream, tensor_in(out)),
                     from_dlpack<i64>(stream, tensor_in(indices)));
  });
  return nullptr;
}

// The other direction: ptxx's memory becomes a framework's tensor.
PyObject* upload(PyObject* arguments) {
  PyObject* place = nullptr;
  const char* bytes = nullptr;
  Py_ssize_t size = 0;
  checked(PyArg_ParseTuple(arguments, "Oy#", &place, &bytes, &size));
  // The tensor outlives this call, and so the allocator.
  const Stream stream = stream_in(place).with_allocator(nullptr);
  Buffer<f32> floats = stream.allocate<f32>(static_cast<u64>(size) / sizeof(f32));
  stream.upload(std::span{bytes, static_cast<u64>(size)}, Span<char>{AnySpan{floats}});
  return capsule_of(to_dlpack(stream, std::move(floats)));
}

PyObject* download(PyObject* arguments) {
  PyObject* place = nullptr;
  PyObject* capsule = nullptr;
  checked(PyArg_ParseTuple(arguments, "OO", &place, &capsule));
  const Stream stream = stream_in(place);
  const std::vector<char> bytes = stream.download(Span<char>{AnySpan{from_dlpack<f32>(stream, tensor_in(capsule))}});
  return checked(PyBytes_FromStringAndSize(bytes.data(), std::ssize(bytes)));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): Python looks for this name
PyMODINIT_FUNC PyInit_ptxx_ops_native() {
  static auto functions = std::to_array<PyMethodDef>({
      {"shrink", exported<shrink>, METH_VARARGS},
      {"sort_in_place", exported<sort_in_place>, METH_VARARGS},
      {"sort_with_indices", exported<sort_with_indices>, METH_VARARGS},
      {"upload", exported<upload>, METH_VARARGS},
      {"download", exported<download>, METH_VARARGS},
      {},
  });
  static PyModuleDef module{PyModuleDef_HEAD_INIT, "ptxx_ops_native", nullptr, -1, functions.data()};
  return PyModule_Create(&module);
}
