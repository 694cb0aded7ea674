#include <ptxx/dsl/control/branch.hpp>
#include <ptxx/dsl/intrinsics/atomics.hpp>
#include <ptxx/dsl/intrinsics/diagnostics.hpp>

#include "values/lowering.hpp"

namespace ptxx {

void data_error(std::string_view message, const Value<u64>& position, Location where) {
  const AtLine at{where};
  const emit::ErrorMessage error = emit::make_error_message(std::string{message});
  const Global<u64> status{detail::Adopt{}, {detail::Builder::current().status_pointer(error), Scalar::u64}};
  if_ (status != nullptr) {
    const Value word = min(position, emit::max_error_position) << emit::error_code_bits | error.code;
    // Looking first spares a flood of errors from queueing at one address.
    if_ (word < atomic_load(status)) { atomic_min(status, word); }
  }
}

void comment(std::string_view text, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  builder.emit_text(emit::Opcode::comment, builder.add_name(std::string{text}));
}

}  // namespace ptxx
