// Refusing names that the command does not know.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace ptxx::cli {

/// The command line is wrong, as opposed to a file or a device.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws a `UsageError` that says there is no such `kind` of thing, and suggests the nearest of the `known` names.
[[noreturn]] void refuse_name(std::string_view kind, std::string_view given, const std::vector<std::string>& known);

/// The element of `table` whose `name` is `given`.
template <class Table>
const auto& find_named(const Table& table, std::string_view kind, std::string_view given) {
  std::vector<std::string> known;
  for (const auto& entry : table) {
    if (entry.name == given) { return entry; }
    known.emplace_back(entry.name);
  }
  refuse_name(kind, given, known);
}

}  // namespace ptxx::cli
