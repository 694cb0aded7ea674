#include <ptxx/emit/error.hpp>
#include <ptxx/emit/target.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace ptxx {

Target Target::parse(std::string_view name) {
  constexpr std::string_view prefix = "sm_";
  if (name.starts_with(prefix)) {
    int number = 0;
    const auto [rest, failure] = std::from_chars(name.begin() + prefix.size(), name.end(), number);
    const std::string_view suffix{rest, name.end()};
    if (failure == std::errc{} && number >= 10 && (suffix.empty() || suffix == "a" || suffix == "f")) {
      return {number / 10, number % 10, suffix.empty() ? '\0' : suffix.front()};
    }
  }
  throw Error(ErrorKind::configuration, fmt::format("'{}' is not a target; write one like sm_80 or sm_90a", name));
}

std::string Target::name() const {
  std::string text = fmt::format("sm_{}{}", major_, minor_);
  if (suffix_ != '\0') { text += suffix_; }
  return text;
}

PtxVersion Target::lowest_version() const {
  static constexpr auto introductions = std::to_array<std::pair<Target, PtxVersion>>({
      {sm_75, {6, 3}},
      {sm_80, {7, 0}},
      {sm_86, {7, 1}},
      {{8, 7}, {7, 4}},
      {{8, 8}, {9, 0}},
      {sm_89, {7, 8}},
      {sm_90a, {8, 0}},
      {sm_100, {8, 6}},
      {{10, 3}, {8, 8}},
      {{11, 0}, {9, 0}},
      {sm_120, {8, 7}},
      {{12, 1}, {8, 8}},
  });
  PtxVersion version = introductions.front().second;
  for (const auto& [target, introduced] : introductions) {
    if (target <= *this) { version = introduced; }
  }
  return suffix_ == 'f' ? std::max(version, PtxVersion{8, 8}) : version;
}

}  // namespace ptxx
