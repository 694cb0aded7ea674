// `vprintf` and `__assertfail`, which the driver supplies to kernels on a GPU.
#include "access/handlers.hpp"
#include "access/places.hpp"

#include <fmt/printf.h>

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

/// Formats one conversion, such as "%-8llu".
std::string convert(std::string specification, ArgumentList& arguments) {
  for (auto star = specification.find('*'); star != std::string::npos; star = specification.find('*')) {
    specification.replace(star, 1, std::to_string(arguments.take<i32>()));
  }
  switch (specification.back()) {
    case '%': return "%";
    case 's': return fmt::sprintf(specification, read_string(arguments.context, arguments.lane, arguments.take<u64>()));
    case 'p': return fmt::sprintf("%#llx", arguments.take<u64>());
    default: break;
  }
  if (std::string_view{"aAeEfFgG"}.find(specification.back()) != std::string_view::npos) {
    return fmt::sprintf(specification, arguments.take<f64>());
  }
  const bool is_wide = specification.find_first_of("ljzt") != std::string::npos;
  return is_wide ? fmt::sprintf(specification, arguments.take<i64>())
                 : fmt::sprintf(specification, arguments.take<i32>());
}

std::string format_text(std::string_view format, ArgumentList& arguments) {
  std::string text;
  for (;;) {
    const std::size_t start = format.find('%');
    const std::size_t last =
        start == std::string_view::npos ? start : format.find_first_of("%cdiouxXpaAeEfFgGs", start + 1);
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
    try {
      fmt::print("{}", format_text(read_string(context, lane, context.source(0, lane)), arguments));
    } catch (const fmt::format_error& error) {
      report(context, lane, "invalid call", fmt::format("gives printf a bad format ({})", error.what()));
    }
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
