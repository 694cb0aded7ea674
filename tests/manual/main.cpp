// Runs the examples of the pages that are named, or of all.
#include "manual/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

namespace {

std::map<std::string_view, Page>& pages() {
  static std::map<std::string_view, Page> all;
  return all;
}

std::string without_spacing(std::string_view text) {
  std::string rest{text};
  std::erase_if(rest, [](char letter) { return letter == ' ' || letter == '\n'; });
  return rest;
}

bool passes(std::string_view name, Page page) try {
  const Device device = Device::open();
  Stream stream{device};
  page(device, stream);
  return true;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}.md failed: {}\n", name, error.what());
  return false;
}

}  // namespace

bool add_page(std::string_view name, Page page) { return pages().emplace(name, page).second; }

void expect(bool condition, Location where) {
  if (!condition) { throw std::logic_error(fmt::format("line {} expects another result", where.line)); }
}

void expect_shown(std::string_view text, Location where) {
  constexpr std::string_view gap = "...";
  const std::string actual = without_spacing(text);
  std::string wanted{shown};
  for (std::size_t at = 0; (at = wanted.find(gap, at)) != std::string::npos;) { wanted.replace(at, gap.size(), "\n"); }
  std::istringstream pieces{wanted};
  std::size_t position = 0;
  for (std::string piece; std::getline(pieces, piece);) {
    position = actual.find(without_spacing(piece), position);
    if (position == std::string::npos) {
      throw std::logic_error(fmt::format("line {} expects '{}' in:\n{}", where.line, piece, text));
    }
    position += without_spacing(piece).size();
  }
}

int main(int count, char** arguments) {
  const std::vector<std::string_view> named(arguments + 1, arguments + count);
  int ran = 0;
  int failed = 0;
  for (const auto& [name, page] : pages()) {
    if (!named.empty() && std::ranges::find(named, name) == named.end()) { continue; }
    ++ran;
    failed += passes(name, page) ? 0 : 1;
  }
  fmt::print("The examples of {} pages ran, and {} failed\n", ran, failed);
  return ran > 0 && failed == 0 ? 0 : 1;
}
