// How a scatter's values reach the elements of the output, or of a window of it, each in one atomic operation.
#pragma once

#include "permute/indices.hpp"

namespace ptxx::algorithms {

struct AtomicUpdate {
  // `Builtin::none` stands for replacing the element.
  Builtin op;
  Layout element;

  // What travels: a value to combine, or the bits of one to store.
  [[nodiscard]] Layout payload() const { return op == Builtin::none ? *word_for(element) : element; }
  [[nodiscard]] Items payloads(const Items& values) const;

  void operator()(const AnyPointer& place, const AnyValue& value) const;
};

}  // namespace ptxx::algorithms
