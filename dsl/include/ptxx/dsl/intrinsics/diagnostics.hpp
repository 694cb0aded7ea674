// Printing, assertions, data errors and comments.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {
namespace detail {

struct Printed {
  enum class Kind : u8 { value, pointer, text };

  Kind kind;
  Handle value;
  std::string_view text;
};

template <class X>
Printed printed(X&& argument) {
  if constexpr (DevicePointer<X>) {
    return {Printed::Kind::pointer, argument.address().value, {}};
  } else if constexpr (std::is_convertible_v<X, std::string_view>) {
    return {Printed::Kind::text, {}, argument};
  } else {
    return {Printed::Kind::value, evaluate(std::forward<X>(argument)), {}};
  }
}

void print_formatted(std::string_view format, std::span<const Printed> arguments);
void check_assertion(Handle condition, std::string_view message, Location where);

}  // namespace detail

/// Writes to standard output, by the host's next wait. As in `std::print`, each `{}` takes a value, a pointer or a host
/// string, and may have a format such as `{:#010x}` or `{:8.3f}`.
template <class... Arguments>
void print(LocatedText format, Arguments&&... arguments) {
  const AtLine at{format.where};
  const std::array<detail::Printed, sizeof...(Arguments)> all{detail::printed(std::forward<Arguments>(arguments))...};
  detail::print_formatted(format.text, all);
}

/// Unless the condition holds, records a data error at position `global_index()` and carries on.
inline void assert_(detail::Tested condition, std::string_view message = {}, Location where = Location::current()) {
  detail::check_assertion(condition.value, message, where);
}

/// Records a data error and carries on. The next wait on the stream throws the one with the lowest position.
void data_error(std::string_view message, const Value<u64>& position, Location where = Location::current());

/// Writes a comment into the PTX.
void comment(std::string_view text, Location where = Location::current());

}  // namespace ptxx
