#include "support/errors.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace ptxx::inline testing {

ErrorMatcher::ErrorMatcher(ErrorKind kind, std::vector<std::string> parts, std::optional<u64> position)
    : kind_(kind), parts_(std::move(parts)), position_(position) {}

ErrorMatcher ErrorMatcher::at(u64 position) const { return {kind_, parts_, position}; }

bool ErrorMatcher::match(const Error& error) const {
  const std::string_view message = error.what();
  const auto is_said = [&](const std::string& part) { return message.find(part) != std::string_view::npos; };
  return error.kind() == kind_ && (!position_ || error.position() == position_) &&
         std::all_of(parts_.begin(), parts_.end(), is_said);
}

std::string ErrorMatcher::describe() const {
  const std::string place = position_ ? fmt::format(" at position {}", *position_) : "";
  return fmt::format("is an Error of kind {}{} that says {}", static_cast<int>(kind_), place, parts_);
}

}  // namespace ptxx::inline testing
