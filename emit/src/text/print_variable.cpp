// Declarations and their initialisers as text.
#include "text/print.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::emit {
namespace {

constexpr u64 elements_per_line = 16;

std::string element_text(const Variable& variable, u64 offset) {
  const u32 bits = std::min(bits_of(variable.type), u32{64});
  u64 value = 0;
  for (u64 byte = 0; byte < bits / 8 && offset + byte < variable.initial_bytes.size(); ++byte) {
    value |= u64{variable.initial_bytes[offset + byte]} << (8 * byte);
  }
  if (variable.type == Type::f32) { return fmt::format("0f{:08X}", value); }
  if (variable.type == Type::f64) { return fmt::format("0d{:016X}", value); }
  if (kind_of(variable.type) != TypeKind::signed_integer) { return std::to_string(value); }
  return std::to_string(static_cast<i64>(value << (64 - bits)) >> (64 - bits));
}

// In an array of bytes, each byte of an address is picked out by a mask.
std::string relocation_text(const Variable& variable, const Relocation& relocation, u64 offset) {
  std::string text = relocation.generic ? fmt::format("generic({})", relocation.symbol) : relocation.symbol;
  if (relocation.addend != 0) { text += fmt::format("+{}", relocation.addend); }
  if (bits_of(variable.type) != 8) { return text; }
  return fmt::format("0x{:X}({})", u64{0xFF} << (8 * (offset - relocation.offset)), text);
}

void append_initialiser(std::string& out, const Variable& variable) {
  const std::vector<Relocation>& relocations = variable.relocations;
  const u64 end =
      std::max<u64>(variable.initial_bytes.size(), relocations.empty() ? 0 : relocations.back().offset + address_bytes);
  if (end == 0) { return; }
  const u64 step = std::max(bits_of(variable.type) / 8, u32{1});
  const u64 line_bytes = elements_per_line * step;
  out += variable.count ? " = {" : " = ";
  auto relocation = relocations.begin();
  for (u64 offset = 0; offset < end; offset += step) {
    if (offset != 0) { out += ','; }
    if (end > line_bytes && offset % line_bytes == 0) {
      out += "\n  ";
    } else if (offset != 0) {
      out += ' ';
    }
    if (relocation != relocations.end() && offset >= relocation->offset + address_bytes) { ++relocation; }
    const bool is_address = relocation != relocations.end() && offset >= relocation->offset;
    out += is_address ? relocation_text(variable, *relocation, offset) : element_text(variable, offset);
  }
  if (variable.count) { out += '}'; }
}

void append_alignment(std::string& out, u32 alignment) {
  if (alignment != 0) { out += fmt::format(" .align {}", alignment); }
}

}  // namespace

void append_variable(std::string& out, const Variable& variable) {
  if (variable.linkage != Linkage::internal) {
    (out += linkage_directives.at(static_cast<std::size_t>(variable.linkage))) += ' ';
  }
  out += space_directives.at(static_cast<std::size_t>(variable.space));
  if (variable.is_managed) { out += " .attribute(.managed)"; }
  append_alignment(out, variable.alignment);
  (out += " .") += spelling(variable.type);
  if (const std::optional<Pointee>& pointee = variable.pointee) {
    out += " .ptr";
    if (pointee->space) { (out += ' ') += space_directives.at(static_cast<std::size_t>(*pointee->space)); }
    append_alignment(out, pointee->alignment);
  }
  (out += ' ') += variable.name;
  if (variable.count) { out += *variable.count == 0 ? "[]" : fmt::format("[{}]", *variable.count); }
  append_initialiser(out, variable);
}

}  // namespace ptxx::emit
