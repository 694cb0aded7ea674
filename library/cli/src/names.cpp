#include "names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ptxx::cli {
namespace {

// Case and punctuation are the commonest slips: RadixSort, radix-sort, sm90.
std::string letters_of(std::string_view name) {
  std::string letters;
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isalnum(code) != 0) { letters += static_cast<char>(std::tolower(code)); }
  }
  return letters;
}

// The fewest insertions, deletions and replacements that turn one into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t end = 1; end < row.size(); ++end) {
      const std::size_t replaced = diagonal + (letter == to[end - 1] ? 0 : 1);
      diagonal = row[end];
      row[end] = std::min({replaced, row[end] + 1, row[end - 1] + 1});
    }
  }
  return row.back();
}

// A name that has the given one inside it, as radix_sort has sort, counts as one edit away.
std::vector<std::string> nearest_names(std::string_view given, const std::vector<std::string>& known) {
  constexpr std::size_t shortest_part = 3;
  const std::string wanted = letters_of(given);
  std::size_t least = (wanted.size() + 1) / 2;
  std::vector<std::string> nearest;
  for (const std::string& name : known) {
    const std::string letters = letters_of(name);
    const bool is_part = wanted.size() >= shortest_part && letters != wanted && letters.find(wanted) != letters.npos;
    const std::size_t distance = is_part ? 1 : edit_distance(wanted, letters);
    if (distance < least) { nearest.clear(); }
    least = std::min(least, distance);
    if (distance == least) { nearest.push_back(name); }
  }
  return nearest;
}

}  // namespace

void refuse_name(std::string_view kind, std::string_view given, const std::vector<std::string>& known) {
  const std::vector<std::string> nearest = nearest_names(given, known);
  throw UsageError(fmt::format("there is no {} '{}'; {}", kind, given,
                               nearest.empty() ? fmt::format("choose from {}", fmt::join(known, ", "))
                                               : fmt::format("did you mean '{}'?", fmt::join(nearest, "' or '"))));
}

}  // namespace ptxx::cli
