// Several arrays of scratch in one allocation.
#pragma once

#include "base/plan.hpp"

namespace ptxx::algorithms {

// Each allocation costs about as much host time as a launch. Worse, the driver may put a small one where a large one
// was, and then has to map memory anew in every call, at 1 ms a GiB. The same requests are therefore made twice: of an
// empty carver, to learn the size, and then of one with that much memory.
class Carver {
 public:
  Carver() = default;
  explicit Carver(const View& memory) : memory_(memory.memory) {}

  [[nodiscard]] View take(Layout element, u64 count) {
    constexpr u64 alignment = 256;
    const u64 offset = used_;
    const u64 size = count * element.size();
    used_ += tiles_covering(size, alignment) * alignment;
    return View::of_memory(element, memory_ ? memory_->subspan(offset, size) : AnySpan{});
  }
  template <class T>
  [[nodiscard]] Span<T> take(u64 count) {
    return Span<T>{take(layout_of<T>(), count).memory};
  }
  [[nodiscard]] u64 bytes() const { return used_; }

 private:
  std::optional<AnySpan> memory_;
  u64 used_ = 0;
};

template <std::invocable<Carver&> Request>
u64 bytes_to_carve(const Request& request) {
  Carver measure;
  request(measure);
  return measure.bytes();
}

// The result of `request(carver)`, with scratch memory behind it.
template <std::invocable<Carver&> Request>
auto carve(Plan& plan, const Request& request) {
  Carver carver{plan.scratch(Scalar::u8, bytes_to_carve(request))};
  return request(carver);
}

// The same, or nothing if the memory is not to be had.
template <std::invocable<Carver&> Request>
std::optional<std::invoke_result_t<Request, Carver&>> carve_if_possible(Plan& plan, const Request& request) {
  const std::optional<View> memory = plan.optional_scratch(Scalar::u8, bytes_to_carve(request));
  if (!memory) { return std::nullopt; }
  Carver carver{*memory};
  return request(carver);
}

}  // namespace ptxx::algorithms
