// Places in the user's C++, for errors and `.loc` lines.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <string_view>
#include <type_traits>

namespace ptxx {

/// A line of C++.
struct Location {
  const char* file = "";
  u32 line = 0;

  /// As a default argument, the caller's line.
  static constexpr Location current(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, static_cast<u32>(line)};
  }
};

/// A text that learns its caller's line, for functions whose further arguments leave no room for a default one.
struct LocatedText {
  std::string_view text;
  Location where;

  template <class Text>
    requires std::is_convertible_v<const Text&, std::string_view>
  LocatedText(const Text& words, Location line = Location::current()) : text(words), where(line) {}
};

/// While it lives, all that is traced is attributed to one line. A reusable device function takes
/// `Location where = Location::current()` and opens with `AtLine at{where}`, so that errors name its caller.
class AtLine {
 public:
  explicit AtLine(Location where);
  ~AtLine();
  AtLine(const AtLine&) = delete;
  AtLine& operator=(const AtLine&) = delete;
};

/// Throws a `trace` error that names the line.
[[noreturn]] void throw_trace_error(std::string_view message, Location where = Location::current());

}  // namespace ptxx
