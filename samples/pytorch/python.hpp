// Between Python and ptxx: references, errors, tensors, streams and a framework's allocator.
#pragma once

// Python's header must come first.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <ptxx/dlpack.hpp>

#include <map>

namespace python {

using namespace ptxx;

/// Python has an exception pending.
struct Raised : std::exception {};

using Reference = std::unique_ptr<PyObject, void (*)(PyObject*)>;

/// Throws if a call of Python's has failed.
template <class Result>
Result checked(Result result) {
  if (!result) { throw Raised{}; }
  return result;
}

inline Reference own(PyObject* object) { return {checked(object), Py_DecRef}; }

inline PyObject* exception_for(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::type: return PyExc_TypeError;
    case ErrorKind::configuration:
    case ErrorKind::length: return PyExc_ValueError;
    case ErrorKind::out_of_memory: return PyExc_MemoryError;
    default: return PyExc_RuntimeError;
  }
}

/// Makes a Python function of a C++ one, whose null result means `None`.
template <PyObject* (*Function)(PyObject* arguments)>
PyObject* exported(PyObject* /*module*/, PyObject* arguments) noexcept {
  try {
    PyObject* const result = Function(arguments);
    return result != nullptr ? result : Py_BuildValue("");
  } catch (const Raised&) { return nullptr; } catch (const Error& error) {
    PyErr_SetString(exception_for(error.kind()), error.what());
  } catch (const std::exception& error) { PyErr_SetString(PyExc_RuntimeError, error.what()); }
  return nullptr;
}

inline constexpr const char* capsule_name = "dltensor";

/// The tensor in what `__dlpack__` returned. The capsule goes on owning it.
inline const DLTensor& tensor_in(PyObject* capsule) {
  return static_cast<DLManagedTensor*>(checked(PyCapsule_GetPointer(capsule, capsule_name)))->dl_tensor;
}

inline PyObject* capsule_of(ManagedTensor tensor) {
  // A framework that takes the tensor over renames the capsule.
  const auto delete_unless_taken = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, capsule_name) == 0) { return; }
    const ManagedTensor unused{static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, capsule_name))};
  };
  Reference capsule = own(PyCapsule_New(tensor.get(), capsule_name, delete_unless_taken));
  static_cast<void>(tensor.release());  // NOLINT(bugprone-unused-return-value): the capsule has it
  return capsule.release();
}

/// Calls `allocate(bytes)`, which gives an address and an object that owns the memory, or `None` if it has no room.
class FrameworkAllocator final : public Allocator {
 public:
  explicit FrameworkAllocator(PyObject* allocate) : allocate_(allocate) {}

  void* allocate(std::size_t bytes, CUstream /*the framework's current one*/) override {
    Reference result = own(PyObject_CallFunction(allocate_, "n", static_cast<Py_ssize_t>(bytes)));
    if (result.get() == Py_None) { return nullptr; }
    void* const memory = PyLong_AsVoidPtr(checked(PyTuple_GetItem(result.get(), 0)));
    checked(PyErr_Occurred() == nullptr);
    owners_.emplace(memory, std::move(result));
    return memory;
  }
  // A primitive gives its scratch back before it returns, so this thread still holds Python's lock.
  void release(void* memory, std::size_t /*bytes*/, CUstream /*stream*/) noexcept override { owners_.erase(memory); }

 private:
  PyObject* allocate_;
  std::map<void*, Reference> owners_;
};

/// The stream for one call, from a GPU's number (-1 for the simulator), a stream's handle and `allocate` or `None`.
inline Stream stream_in(PyObject* place) {
  int ordinal = 0;
  unsigned long long handle = 0;
  PyObject* allocate = nullptr;
  checked(PyArg_ParseTuple(place, "iKO", &ordinal, &handle, &allocate));
  const auto simulator = [] {
    static const Device device = Device::simulator();
    return device;
  };
  const Stream stream =
      Stream::borrow(ordinal < 0 ? simulator() : Device::gpu(ordinal), reinterpret_cast<CUstream>(handle));
  return allocate == Py_None ? stream : stream.with_allocator(std::make_shared<FrameworkAllocator>(allocate));
}

}  // namespace python
