#include "ptx_file.hpp"

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <system_error>

namespace ptxx::cli {
namespace {

// Stops at the limit, since a pipe may never end.
std::string read_to_end(std::FILE* file) {
  std::string text;
  std::array<char, 1 << 16> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file)) {
    if (text.size() + count > emit::limits::text_bytes) {
      throw Error(ErrorKind::length, fmt::format("it is over the limit of {} MiB", emit::limits::text_bytes >> 20));
    }
    text.append(piece.data(), count);
  }
  if (std::ferror(file) != 0) { throw std::system_error(errno, std::generic_category()); }
  return text;
}

void refuse_other_formats(std::string_view text) {
  constexpr auto beginnings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\177ELF", "a program or a cubin; extract its PTX with cuobjdump -xptx all"},
      {"\x50\xED\x55\xBA", "a fatbin; extract its PTX with cuobjdump -xptx all"},
      {"Fatbin ", "a listing from cuobjdump; run cuobjdump -xptx all, which writes each module to a file"},
      {"\x1F\x8B", "compressed with gzip; pipe it through zcat"},
      {"PK\3\4", "a zip archive; unpack it"},
      {"#include", "source code; compile it with nvcc -ptx"},
  });
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.empty()) { throw Error(ErrorKind::compile, "it is empty"); }
  for (const auto& [beginning, advice] : beginnings) {
    if (text.starts_with(beginning)) { throw Error(ErrorKind::compile, fmt::format("it is not PTX but {}", advice)); }
  }
}

}  // namespace

std::string read_ptx(const std::string& path) {
  const bool piped = path == "-";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{piped ? stdin : std::fopen(path.c_str(), "rb"),
                                                             std::fclose};
  if (!file) { throw std::system_error(errno, std::generic_category()); }
  std::string text = read_to_end(file.get());
  refuse_other_formats(text);
  return text;
}

}  // namespace ptxx::cli
