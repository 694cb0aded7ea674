#include "text/parse/unique_names.hpp"

#include "text/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace ptxx::emit {

std::optional<NumberedName> split_number(std::string_view name) {
  std::size_t length = name.size();
  while (length > 0 && is_digit(name[length - 1])) { --length; }
  NumberedName split{.stem = name.substr(0, length)};
  if (std::from_chars(name.data() + length, name.data() + name.size(), split.number).ec != std::errc{}) {
    return std::nullopt;
  }
  return split;
}

std::string UniqueNames::claim(std::string_view name) {
  std::string candidate{name};
  while (!try_claim(candidate)) { candidate = variant_of(name); }
  return candidate;
}

std::string UniqueNames::claim_family(std::string_view stem, u32 count) {
  std::string candidate{stem};
  while (!try_claim_family(candidate, count)) { candidate = variant_of(stem); }
  return candidate;
}

bool UniqueNames::try_claim(const std::string& name) {
  if (const std::optional<NumberedName> split = split_number(name)) {
    Numbers& numbers = stems_[std::string{split->stem}];
    if (split->number < numbers.family_count.value_or(0)) { return false; }
    numbers.lowest_single = std::min(numbers.lowest_single.value_or(split->number), split->number);
  }
  return singles_.insert(name).second;
}

bool UniqueNames::try_claim_family(const std::string& stem, u32 count) {
  Numbers& numbers = stems_[stem];
  if (is_digit(stem.back()) || numbers.family_count || numbers.lowest_single.value_or(count) < count) { return false; }
  numbers.family_count = count;
  return true;
}

// It does not end in a digit, so no family has it as a member.
std::string UniqueNames::variant_of(std::string_view name) { return fmt::format("{}${}_", name, ++variants_); }

}  // namespace ptxx::emit
