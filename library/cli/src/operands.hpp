// Stand-in arguments for the primitives, of a type that is chosen at run time.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>

namespace ptxx::cli {

/// Each call gives new memory, on a stream that only records.
class Operands {
 public:
  Operands(const Stream& recording, Scalar element, u64 size) : stream_(recording), element_(element), size_(size) {}

  [[nodiscard]] OnStream stream() const { return stream_; }
  [[nodiscard]] u64 size() const { return size_; }

  algorithms::View memory(Scalar type, u64 count);
  /// Of the chosen type, and of the chosen length unless `count` is given.
  algorithms::View elements(std::optional<u64> count = {}) { return memory(element_, count.value_or(size_)); }
  /// Positions or lengths, as `u32` where that can number the elements.
  algorithms::View indices(std::optional<u64> count = {}) { return memory(index_type(), count.value_or(size_)); }
  algorithms::View count() { return memory(Scalar::u64, 1); }

  [[nodiscard]] u64 segment_count() const;
  /// Given by offsets.
  Segments segments();

  [[nodiscard]] algorithms::HostValue zero() const;
  /// `x > 0`
  [[nodiscard]] algorithms::Operator is_positive() const;
  /// `x * x`
  [[nodiscard]] algorithms::Operator square() const;
  /// `a < b`, as a lambda, since `ops::less` would turn a merge sort into a radix sort.
  [[nodiscard]] algorithms::Operator less() const;

 private:
  [[nodiscard]] Scalar index_type() const { return size_ > ~u32{0} ? Scalar::u64 : Scalar::u32; }

  Stream stream_;
  Scalar element_;
  u64 size_;
  std::vector<Buffer<std::byte>> buffers_;
};

}  // namespace ptxx::cli
