// Passing host values and buffers into a primitive's lambda at run time.
#pragma once

#include <ptxx/algorithms/base/call.hpp>

namespace ptxx {
namespace algorithms {

AnyValue value_argument(HostValue value, Location where);
AnyPointer memory_argument(const AnySpan& memory, Layout element, Location where);

}  // namespace algorithms

/// Inside a lambda given to a primitive or a view: `value` as a kernel parameter. A captured value is a constant in
/// the kernel, so each new one compiles again; an argument does not.
template <Element T>
Value<T> argument(const T& value, Location where = Location::current()) {
  return {algorithms::value_argument(algorithms::HostValue::of(value), where), where};
}

/// The same for a buffer or a span, which becomes a pointer.
template <class T>
Global<T> argument(const Span<T>& memory, Location where = Location::current()) {
  return {algorithms::memory_argument(memory, layout_of<T>(), where), where};
}

}  // namespace ptxx
