#include <ptxx/dsl/control/branch.hpp>
#include <ptxx/dsl/intrinsics/atomics.hpp>
#include <ptxx/dsl/intrinsics/diagnostics.hpp>
#include <ptxx/dsl/intrinsics/indices.hpp>
#include <ptxx/emit/scoped_arrays.hpp>

#include <fmt/core.h>

#include "values/lowering.hpp"

namespace ptxx {

void data_error(std::string_view message, const Value<u64>& position, Location where) {
  const AtLine at{where};
  const emit::ErrorMessage error = emit::make_error_message(std::string{message});
  detail::Builder& builder = detail::Builder::current();
  builder.add_error(error);
  const Global<u64> status{detail::Adopt{}, {builder.status_pointer(), Scalar::u64}};
  if_ (status != nullptr) {
    const Value word = min(position, emit::max_error_position) << emit::error_code_bits | error.code;
    // Looking first spares a flood of errors from queueing at one address.
    if_ (word < atomic_load(status)) { atomic_min(status, word); }
  }
}

void detail::check_assertion(Handle condition, std::string_view message, Location where) {
  const AtLine at{where};
  const std::string text =
      fmt::format("{}: assertion failed{}{}", describe(where), message.empty() ? "" : ": ", message);
  if_ (!condition) { data_error(text, global_index()); }
}

void comment(std::string_view text, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  // Quotes keep the simulator from taking the text for the size of an array.
  const std::string_view quote = emit::scoped_array_bytes(text) != 0 ? "\"" : "";
  builder.emit_text(emit::Opcode::comment, builder.add_name(fmt::format("{0}{1}{0}", quote, text)));
}

}  // namespace ptxx
