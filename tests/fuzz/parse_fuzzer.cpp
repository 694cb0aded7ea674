// Any text is either refused with its line, or gives a module whose own text prints back unchanged.
#include <ptxx/emit.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace {

void require(bool holds, std::string_view what, std::string_view evidence) {
  if (holds) { return; }
  std::cerr << what << ":\n" << evidence << '\n';
  std::abort();
}

bool is_plain_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
}

std::optional<ptxx::emit::Module> parse_or_refuse(std::string_view text) {
  try {
    return ptxx::emit::parse(text);
  } catch (const ptxx::Error& error) {
    const std::string_view message = error.what();
    require(error.kind() == ptxx::ErrorKind::compile && message.starts_with("PTX line "), "a wrong error", message);
    return std::nullopt;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace ptxx::emit;
  const std::optional<Module> module = parse_or_refuse({data, size});
  if (!module) { return 0; }
  static_cast<void>(lowest_version(*module));
  const std::string text = print(*module);
  require(is_plain_ascii(text), "the text is not ASCII", text);
  const std::string again = print(parse(text));
  require(again == text, "printing is not a fixed point", text + "\n-- became --\n" + again);
  return 0;
}
