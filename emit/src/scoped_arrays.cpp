#include <ptxx/emit/scoped_arrays.hpp>

#include <charconv>

namespace ptxx::emit {
namespace {

constexpr std::string_view scoped_array_marker = "scoped shared array, bytes: ";

}  // namespace

std::string scoped_array_comment(u32 bytes) { return std::string{scoped_array_marker} + std::to_string(bytes); }

u32 scoped_array_bytes(std::string_view comment) {
  u32 bytes = 0;
  if (comment.starts_with(scoped_array_marker)) {
    std::from_chars(comment.data() + scoped_array_marker.size(), comment.data() + comment.size(), bytes);
  }
  return bytes;
}

}  // namespace ptxx::emit
