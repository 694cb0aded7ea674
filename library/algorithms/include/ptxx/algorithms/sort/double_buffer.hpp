// Two equal stretches of memory, between which a sort moves its data.
#pragma once

#include <ptxx/runtime/buffer.hpp>

namespace ptxx {
namespace algorithms {

/// Throws unless the halves can be a double buffer.
void check_double_buffer(const AnySpan& first, const AnySpan& second, u64 element_bytes, i64 selector);

}  // namespace algorithms

/// The data, and as much room again. A sort that is given one allocates no copy of its own.
template <class T>
class DoubleBuffer {
 public:
  using value_type = T;

  /// Views two spans. The selector says which of them holds the data.
  template <std::integral Selector = int>
  DoubleBuffer(const Span<T>& first, const Span<T>& second, Selector selector = 0)
      : first_(first), second_(second), in_second_(selector != 0) {
    algorithms::check_double_buffer(first, second, sizeof(T), static_cast<i64>(selector));
  }
  /// Owns the buffers that are moved into it. If it throws, they stay where they were.
  template <std::integral Selector = int>
  DoubleBuffer(Buffer<T>&& first, Buffer<T>&& second, Selector selector = 0)
      : DoubleBuffer(first.span(), second.span(), selector) {
    owned_first_ = std::move(first);
    owned_second_ = std::move(second);
  }
  template <std::integral Selector = int>
  DoubleBuffer(const Span<T>& first, Buffer<T>&& second, Selector selector = 0)
      : DoubleBuffer(first, second.span(), selector) {
    owned_second_ = std::move(second);
  }
  template <std::integral Selector = int>
  DoubleBuffer(Buffer<T>&& first, const Span<T>& second, Selector selector = 0)
      : DoubleBuffer(first.span(), second, selector) {
    owned_first_ = std::move(first);
  }

  /// The half that holds the data, or will when the work that has been given to the stream is done.
  [[nodiscard]] Span<T> current() const { return in_second_ ? second_ : first_; }
  /// The other half, whose contents mean nothing after a sort.
  [[nodiscard]] Span<T> alternate() const { return in_second_ ? first_ : second_; }
  /// 0 if `current()` is the first half, and 1 if it is the second.
  [[nodiscard]] int selector() const { return in_second_ ? 1 : 0; }
  /// The elements in each half.
  [[nodiscard]] std::size_t size() const { return first_.size(); }

  /// Makes the other half the current one.
  void flip() { in_second_ = !in_second_; }

 private:
  Span<T> first_;
  Span<T> second_;
  bool in_second_;
  Buffer<T> owned_first_;
  Buffer<T> owned_second_;
};

}  // namespace ptxx
