#include "sort/job.hpp"

#include <algorithm>

namespace ptxx::algorithms {
namespace {

bool reads(const View& view, const AnySpan& memory) {  // NOLINT(misc-no-recursion): as deep as the view's type
  bool found = view.kind == View::Kind::memory && view.memory.overlaps(memory);
  for (const View& part : view.parts) { found = found || reads(part, memory); }
  return found;
}

}  // namespace

bool may_be_in_place(const SortColumn& column) { return reads(column.in, column.out.memory); }

View Carver::take(Layout element, u64 count) {
  constexpr u64 alignment = 256;
  const u64 offset = used_;
  const u64 size = count * element.size();
  used_ += tiles_covering(size, alignment) * alignment;
  return View::of_memory(element, memory_ ? memory_->subspan(offset, size) : AnySpan{});
}

}  // namespace ptxx::algorithms
