#include "operands.hpp"

namespace ptxx::cli {
namespace {

using algorithms::Operator;

constexpr u64 mean_segment_length = 256;

constexpr auto any_is_positive = [](const AnyValue& x) -> AnyValue { return x > 0; };
constexpr auto any_square = [](const AnyValue& x) -> AnyValue { return convert(x * x, x.layout()); };
constexpr auto any_less = [](const AnyValue& a, const AnyValue& b) -> AnyValue { return a < b; };

// An operator is traced alone, so it has to be told its parameters' types.
template <Scalar From = Scalar::i8, class Make>
Operator for_type(Scalar element, const Make& make) {
  if constexpr (From != Scalar::f64) {
    if (element != From) { return for_type<Scalar{static_cast<u8>(From) + 1}>(element, make); }
  }
  return make(TypeOf<From>{});
}

}  // namespace

algorithms::View Operands::memory(Scalar type, u64 count) {
  return algorithms::View::of_memory(type, buffers_.emplace_back(stream_.allocate<std::byte>(count * size_of(type))));
}

u64 Operands::segment_count() const { return (size_ + mean_segment_length - 1) / mean_segment_length; }

Segments Operands::segments() {
  const AnySpan offsets = indices(segment_count() + 1).memory;
  return index_type() == Scalar::u32 ? Segments{Span<u32>{offsets}} : Segments{Span<u64>{offsets}};
}

algorithms::HostValue Operands::zero() const {
  static constexpr u64 bits = 0;
  return {element_, &bits};
}

Operator Operands::is_positive() const {
  return for_type(element_, []<class T>(T) { return Operator::of<Dynamic, T>(any_is_positive); });
}

Operator Operands::square() const {
  return for_type(element_, []<class T>(T) { return Operator::of<Dynamic, T>(any_square); });
}

Operator Operands::less() const {
  return for_type(element_, []<class T>(T) { return Operator::of<Dynamic, T, T>(any_less); });
}

}  // namespace ptxx::cli
