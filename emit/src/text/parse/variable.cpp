#include "text/parse/variable.hpp"

#include "text/parse/constant.hpp"
#include "text/syntax.hpp"

#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace ptxx::emit {
namespace {

u32 parse_alignment(Lexer& lexer) {
  const auto alignment = static_cast<u32>(parse_count(lexer, limits::variable_bytes));
  if (!std::has_single_bit(alignment)) { lexer.fail(fmt::format("the alignment {} is not a power of two", alignment)); }
  return alignment;
}

Pointee parse_pointee(Lexer& lexer) {
  Pointee pointee{.space = space_at(lexer)};
  if (pointee.space) { lexer.take(); }
  if (lexer.accept(".align")) { pointee.alignment = parse_alignment(lexer); }
  return pointee;
}

// Reads one of the words that may stand on either side of the type.
bool parse_qualifier(Lexer& lexer, DeclarationHead& head) {
  if (lexer.accept(".align")) {
    head.variable.alignment = parse_alignment(lexer);
  } else if (lexer.accept(".ptr")) {
    head.variable.pointee = parse_pointee(lexer);
  } else if (lexer.at(".v2") || lexer.at(".v4")) {
    head.lanes = lexer.take().text == ".v2" ? 2 : 4;
  } else if (lexer.accept(".attribute")) {
    for (const std::string_view text : {"(", ".managed", ")"}) { lexer.expect(text); }
    head.variable.is_managed = true;
  } else {
    return false;
  }
  return true;
}

std::vector<u64> parse_extents(Lexer& lexer) {
  std::vector<u64> extents;
  while (lexer.accept("[")) {
    if (extents.size() == limits::nesting) {
      lexer.fail(fmt::format("this array is over the limit of {} dimensions", limits::nesting));
    }
    const i64 extent = lexer.at("]") ? 0 : parse_integer(lexer);
    if (extent < 0 || (extent == 0 && !extents.empty())) { lexer.fail("this dimension must be positive"); }
    extents.push_back(static_cast<u64>(extent));
    lexer.expect("]");
  }
  return extents;
}

void check_size(const Lexer& lexer, const Variable& variable, const std::vector<u64>& extents, const MemoryUse& use) {
  const bool is_global = variable.space == Space::global;
  const u64 limit = is_global ? limits::global_bytes : limits::variable_bytes;
  u64 room = (limit - (is_global ? use.global_bytes : 0)) / std::max(bits_of(variable.type) / 8, u32{1});
  for (const u64 extent : extents) { room /= std::max(extent, u64{1}); }
  if (room == 0) { lexer.fail(fmt::format("{} is over the limit of {} bytes", cited(variable.name), limit)); }
}

}  // namespace

Linkage parse_linkage(Lexer& lexer) {
  for (std::size_t index = 1; index < linkage_directives.size(); ++index) {
    if (lexer.accept(linkage_directives.at(index))) { return static_cast<Linkage>(index); }
  }
  return Linkage::internal;
}

std::optional<Space> space_at(const Lexer& lexer) {
  for (std::size_t index = 0; index < space_directives.size(); ++index) {
    if (lexer.at(space_directives.at(index))) { return static_cast<Space>(index); }
  }
  return std::nullopt;
}

DeclarationHead parse_declaration_head(Lexer& lexer, Linkage linkage) {
  const std::optional<Space> space = space_at(lexer);
  if (!space) { lexer.fail_expecting("a declaration"); }
  lexer.take();
  DeclarationHead head{.variable = {.space = *space, .linkage = linkage}};
  while (parse_qualifier(lexer, head)) {}
  const std::optional<Type> type =
      lexer.at(Token::Kind::directive) ? find_word<Type>(lexer.peek().text.substr(1)) : std::nullopt;
  if (!type) { lexer.fail_expecting("a type"); }
  if (*type == Type::pred && *space != Space::reg) { lexer.fail("only a register can be a predicate"); }
  lexer.take();
  head.variable.type = *type;
  while (parse_qualifier(lexer, head)) {}
  return head;
}

Variable parse_variable(Lexer& lexer, const DeclarationHead& head, MemoryUse& use) {
  Variable variable = head.variable;
  variable.name = lexer.expect_identifier().text;
  std::vector<u64> extents = parse_extents(lexer);
  if (head.lanes > 1) {
    extents.push_back(head.lanes);
    variable.alignment = std::max(variable.alignment, head.lanes * bits_of(variable.type) / 8);
  }
  check_size(lexer, variable, extents, use);
  if (lexer.accept("=")) {
    const u64 rows = parse_initialiser(lexer, variable, extents);
    if (!extents.empty() && extents.front() == 0) { extents.front() = rows; }
    check_size(lexer, variable, extents, use);
  }
  for (const u64 extent : extents) { variable.count = variable.count.value_or(1) * extent; }
  if (variable.space == Space::global) { use.global_bytes += variable.size_in_bytes(); }
  return variable;
}

}  // namespace ptxx::emit
