// Tells the simulator the bounds of the arrays that share the pool.
#include <ptxx/emit/scoped_arrays.hpp>

#include <algorithm>

#include "builder/builder.hpp"

namespace ptxx::detail {

void Arena::describe_scoped_arrays(FinishedCode& body, emit::Function& function) const {
  if (scoped_.empty()) { return; }
  Sequence described;
  described.reserve(body.sequence.size() + scoped_.size());
  for (const u32 position : body.sequence) {
    const auto array = std::ranges::lower_bound(scoped_, position, {}, &Scoped::position);
    if (array != scoped_.end() && array->position == position) {
      const Step address = body.code.steps[position];
      described.push_back(static_cast<u32>(body.code.steps.size()));
      *body.code.steps.extend() = {.mnemonic = {Opcode::comment},
                                   .text = static_cast<u32>(function.names.size()),
                                   .line = address.line,
                                   .file = address.file,
                                   .depth = address.depth};
      function.names.push_back(emit::scoped_array_comment(array->bytes));
    }
    described.push_back(position);
  }
  body.sequence = std::move(described);
}

}  // namespace ptxx::detail
