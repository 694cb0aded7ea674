// `vprintf` and `__assertfail`, which the driver supplies to kernels on a GPU.
#include "access/handlers.hpp"
#include "access/places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace ptxx::simulator {
namespace {

template <class T>
T read_generic(const Context& context, u32 lane, u64 address) {
  T value;
  std::memcpy(&value, locate(context, lane, {Space::generic, address, sizeof(T), 1, false}).data(), sizeof(T));
  return value;
}

std::string read_string(const Context& context, u32 lane, u64 address) {
  if (address == 0) { return "(null)"; }
  std::string text;
  while (const char next = read_generic<char>(context, lane, address + text.size())) { text += next; }
  return text;
}

/// Takes the values of a variable argument list, each of which is aligned to its size.
struct ArgumentList {
  const Context& context;
  u32 lane;
  u64 address;
  u32 taken = 0;

  template <class T>
  T take() {
    address = (address + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    ++taken;
    return read_generic<T>(context, lane, address - sizeof(T));
  }
};

/// As on a GPU, the host's C library does the formatting.
std::string printed(const std::string& specification, auto value) {
  std::string text(static_cast<std::size_t>(std::max(0, std::snprintf(nullptr, 0, specification.c_str(), value))), ' ');
  std::ignore = std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

/// Formats one conversion, such as "%-8llu".
std::string convert(std::string specification, ArgumentList& arguments) {
  for (auto star = specification.find('*'); star != std::string::npos; star = specification.find('*')) {
    specification.replace(star, 1, std::to_string(arguments.take<i32>()));
  }
  const auto is_in = [](std::string_view letters, char letter) { return letters.find(letter) != letters.npos; };
  const bool is_wide = std::erase_if(specification, [&](char letter) { return is_in("ljzt", letter); }) != 0;
  const char kind = specification.back();
  if (kind == '%') { return "%"; }
  if (kind == 'p') { return printed(specification, arguments.take<void*>()); }
  if (kind == 's') {
    return printed(specification, read_string(arguments.context, arguments.lane, arguments.take<u64>()).c_str());
  }
  if (is_in("aAeEfFgG", kind)) { return printed(specification, arguments.take<f64>()); }
  if (!is_in("cdiouxX", kind)) {
    report(arguments.context, arguments.lane, "invalid call",
           fmt::format("gives printf the unknown conversion '{}'", specification));
  }
  if (!is_wide || kind == 'c') { return printed(specification, arguments.take<i32>()); }
  return printed(specification.insert(specification.size() - 1, "ll"), arguments.take<long long>());
}

std::string format_text(std::string_view format, ArgumentList& arguments) {
  std::string text;
  for (;;) {
    const std::size_t start = format.find('%');
    const std::size_t last =
        start == std::string_view::npos ? start : format.find_first_not_of("-+ #0123456789.*hljzt", start + 1);
    if (last == std::string_view::npos) { return text += format; }
    text += format.substr(0, start);
    text += convert(std::string{format.substr(start, last - start + 1)}, arguments);
    format.remove_prefix(last + 1);
  }
}

}  // namespace

void print_formatted(Context& context) {
  Values counts{};
  for (const u32 lane : EachLane{context.lanes}) {
    ArgumentList arguments{context, lane, context.source(1, lane)};
    fmt::print("{}", format_text(read_string(context, lane, context.source(0, lane)), arguments));
    counts[lane] = arguments.taken;
  }
  std::ignore = std::fflush(stdout);
  context.warp.registers.set_all(context.step->results[0], context.lanes, counts);
}

void fail_assertion(Context& context) {
  const u32 lane = first_lane(context.lanes);
  report(context, lane, "failed assertion",
         fmt::format("finds `{}` false in {}:{}", read_string(context, lane, context.source(0, lane)),
                     read_string(context, lane, context.source(1, lane)), context.source(2, lane)));
}

}  // namespace ptxx::simulator
