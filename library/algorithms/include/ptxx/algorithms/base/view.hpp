// The dynamically typed form of every input and output of a primitive.
#pragma once

#include <ptxx/algorithms/base/call.hpp>

namespace ptxx::algorithms {

/// A sequence of elements: memory, or a lazy view of other sequences. Memory, and zips of it, can be written.
struct View {
  enum class Kind : u8 {
    memory,
    counting,  ///< Each element is its index.
    mapped,    ///< `function` of the elements of all `parts`.
    zip,       ///< The members are the elements of the `parts`.
    first,     ///< `parts[0]`, cut to the length in the one element of `parts[1]`.
  };

  Kind kind = Kind::memory;
  Layout element = Scalar::u8;
  /// The most elements that it can have. Only `first` makes the device's length shorter.
  u64 size = 0;
  AnySpan memory;
  std::vector<View> parts;
  Operator function;

  /// These throw a `length` error if the parts do not fit together.
  static View of_memory(Layout element, const AnySpan& memory);
  static View counting(Layout element, u64 size);
  static View mapped(Layout element, std::vector<View> parts, Operator function);
  /// The parts are in the order of the layout's members.
  static View zip(Layout element, std::vector<View> parts);
  static View first(View source, View count);

  /// The size of the widest element that it reads from memory, or 0.
  [[nodiscard]] u32 widest_in_memory() const;
  /// Whether all the memory that it reads elements from is aligned for the widest access at this index.
  [[nodiscard]] bool is_aligned(u64 index = 0) const;
};

}  // namespace ptxx::algorithms
