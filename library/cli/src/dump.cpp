#include "commands.hpp"
#include "join.hpp"
#include "names.hpp"
#include "primitives.hpp"

#include <ptxx/runtime/recording.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace ptxx::cli {
namespace {

Scalar type_named(std::string_view name) {
  std::vector<std::string> known;
  for (auto index = static_cast<u8>(Scalar::i8); index <= static_cast<u8>(Scalar::f64); ++index) {
    if (known.emplace_back(name_of(Scalar{index})) == name) { return Scalar{index}; }
  }
  refuse_name("type", name, known);
}

// `Target` can name any architecture, but here a slip would give PTX that nothing accepts.
Target target_named(const std::string& name) {
  const std::vector<std::string> known{"sm_75",   "sm_80",   "sm_86",  "sm_87",   "sm_88",   "sm_89",
                                       "sm_90",   "sm_90a",  "sm_100", "sm_100a", "sm_100f", "sm_103",
                                       "sm_103a", "sm_103f", "sm_110", "sm_110a", "sm_110f", "sm_120",
                                       "sm_120a", "sm_120f", "sm_121", "sm_121a", "sm_121f"};
  if (std::ranges::find(known, name) == known.end()) { refuse_name("target", name, known); }
  return Target::parse(name);
}

// Why the primitive does not take this type, if it does not.
std::optional<std::string> objection(const Primitive& primitive, Scalar type) {
  const bool needs_bytes = primitive.takes == Takes::bytes && type != Scalar::u8;
  if (!needs_bytes && (primitive.takes != Takes::integers || is_integer(type))) { return std::nullopt; }
  return fmt::format("{} takes {}, not {}", primitive.name, needs_bytes ? "u8" : "integers", name_of(type));
}

struct Request {
  Primitive primitive;
  Scalar type;
};

std::vector<Request> requests_for(const DumpOptions& options) {
  const bool all = options.primitives.empty();
  const std::vector<Primitive> known = primitives();
  std::vector<Primitive> chosen = all ? known : std::vector<Primitive>{};
  for (const std::string& name : options.primitives) { chosen.push_back(find_named(known, "primitive", name)); }

  std::vector<Request> requests;
  for (const Primitive& primitive : chosen) {
    const Scalar type = type_named(options.type.value_or(primitive.takes == Takes::bytes ? "u8" : "u32"));
    const std::optional<std::string> problem = objection(primitive, type);
    if (!problem) {
      requests.push_back({primitive, type});
    } else if (all) {
      fmt::print(stderr, "ptxx: {}, so it is left out\n", *problem);
    } else {
      throw UsageError(*problem);
    }
  }
  return requests;
}

std::string ptx_for(std::span<const Request> requests, Target target, u64 size) {
  return join_modules(ptx_of(target, [&](const Stream& stream) {
    for (const Request& request : requests) {
      Operands operands{stream, request.type, size};
      request.primitive.call(operands);
    }
  }));
}

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::error_code failure;
  std::filesystem::create_directories(path.parent_path(), failure);
  if (!failure && !(std::ofstream{path} << text << std::flush)) { failure.assign(errno, std::generic_category()); }
  if (failure) { throw std::system_error(failure, fmt::format("cannot write '{}'", path.string())); }
}

}  // namespace

void list_primitives() {
  for (const Primitive& primitive : primitives()) { fmt::print("{:<26}{}\n", primitive.name, primitive.summary); }
}

void dump(const DumpOptions& options) {
  const Target target = target_named(options.target);
  const std::vector<Request> requests = requests_for(options);
  if (!options.folder) { return fmt::print("{}", ptx_for(requests, target, options.size)); }
  for (const Request& request : requests) {
    const auto path = std::filesystem::path{*options.folder} / fmt::format("{}.ptx", request.primitive.name);
    write_file(path, ptx_for({&request, 1}, target, options.size));
    fmt::print("{}\n", path.string());
  }
}

}  // namespace ptxx::cli
