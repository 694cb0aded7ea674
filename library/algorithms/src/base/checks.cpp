// The checks of a call's lengths and memory.
#include <fmt/core.h>

#include "base/plan.hpp"

namespace ptxx::algorithms {
namespace {

// Some memory that a call touches. `by_index` means that element i is read or written for position i only.
struct Touched {
  AnySpan memory;
  u32 element_bytes;
  u32 alignment;
  bool by_index;
};

template <class Visit>
void visit_memory(const Operator& op, Target target, const Visit& visit) {
  if (op.site() == nullptr) { return; }
  for (const OperatorTrace::Argument& argument : op.trace(target).arguments) {
    if (argument.memory) { visit(Touched{*argument.memory, 1, 1, false}); }
  }
}

template <class Visit>
void visit_memory(const View& view, Target target, const Visit& visit, bool by_index = true) {
  if (view.kind == View::Kind::memory) {
    visit(Touched{view.memory, view.element.size(), view.element.alignment(), by_index});
  }
  visit_memory(view.function, target, visit);
  for (const View& part : view.parts) {
    const bool is_count = view.kind == View::Kind::first && &part == &view.parts.back();
    visit_memory(part, target, visit, by_index && !is_count);
  }
}

bool is_same_sequence(const Touched& a, const Touched& b) {
  return a.by_index && b.by_index && a.memory.address() == b.memory.address() && a.element_bytes == b.element_bytes;
}

}  // namespace

void Plan::require_same_length(const View& a, std::string_view a_name, const View& b, std::string_view b_name) const {
  if (a.size != b.size) {
    fail(ErrorKind::length, fmt::format("{} {} but {} {}; the lengths must match", a.size, a_name, b.size, b_name));
  }
}

void Plan::require_one_element(const View& view, std::string_view name) const {
  if (view.size != 1) {
    fail(ErrorKind::length, fmt::format("the {} has {} elements; it must have exactly one", name, view.size));
  }
}

void Plan::require_positions(const View& view, u64 highest) const {
  const Scalar type = view.element.scalar();
  if (highest > ~u64{0} >> (64 - 8 * size_of(type) + (is_signed(type) ? 1 : 0))) {
    fail(ErrorKind::type, fmt::format("{} indices cannot number up to {}; use a wider type", name_of(type), highest));
  }
}

void Plan::require_usable(std::initializer_list<std::reference_wrapper<const View>> inputs,
                          std::initializer_list<std::reference_wrapper<const View>> outputs,
                          std::initializer_list<std::reference_wrapper<const Operator>> operators,
                          InPlace in_place) const {
  const Target target = device().target;
  const auto visit_outputs = [&](const auto& visit) {
    for (const View& output : outputs) { visit_memory(output, target, visit); }
  };
  const auto check_alone = [&](const Touched& touched) {
    stream_.require_usable(touched.memory, name_);
    if ((touched.memory.address() & (touched.alignment - 1)) != 0) {
      fail(ErrorKind::configuration, fmt::format("the address {:#x} is not aligned to its elements' {} bytes",
                                                 touched.memory.address(), touched.alignment));
    }
  };
  const auto check_read = [&](const Touched& read) {
    check_alone(read);
    visit_outputs([&](const Touched& written) {
      if (!written.memory.overlaps(read.memory) || (in_place == InPlace::allowed && is_same_sequence(read, written))) {
        return;
      }
      fail(ErrorKind::configuration,
           in_place == InPlace::allowed
               ? "an output overlaps an input; it must be apart from it, or exactly the same elements at the same width"
               : "an output overlaps an input; give it memory of its own");
    });
  };

  for (const View& input : inputs) { visit_memory(input, target, check_read); }
  for (const Operator& op : operators) { visit_memory(op, target, check_read); }
  visit_outputs([&](const Touched& written) {
    check_alone(written);
    u32 overlapping = 0;
    visit_outputs([&](const Touched& other) { overlapping += written.memory.overlaps(other.memory) ? 1U : 0U; });
    if (overlapping > 1) { fail(ErrorKind::configuration, "two outputs overlap; give each memory of its own"); }
  });
}

}  // namespace ptxx::algorithms
