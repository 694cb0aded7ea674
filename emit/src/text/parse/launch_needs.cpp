// The `// ptxx:` comments before a kernel.
#include "text/parse/constant.hpp"
#include "text/parse/function.hpp"
#include "text/syntax.hpp"

namespace ptxx::emit {
namespace {

void parse_need(Lexer& lexer, LaunchNeeds& needs) {
  if (lexer.accept(needs_syntax::dynamic_shared_bytes)) {
    needs.dynamic_shared_bytes = parse_u32(lexer);
  } else if (lexer.accept(needs_syntax::shared_array)) {
    const u64 used =
        needs.shared_parts.empty() ? 0 : u64{needs.shared_parts.back().offset} + needs.shared_parts.back().bytes;
    const SharedPart part{parse_u32(lexer), parse_u32(lexer)};
    if (part.offset < used || part.bytes == 0 || u64{part.offset} + part.bytes > needs.dynamic_shared_bytes) {
      lexer.fail_expecting("a shared_array after the previous one and within dynamic_shared_bytes");
    }
    needs.shared_parts.push_back(part);
  } else if (lexer.accept(needs_syntax::cooperative)) {
    needs.cooperative = true;
  } else if (lexer.accept(needs_syntax::overlaps_previous)) {
    needs.overlaps_previous = true;
  } else if (lexer.accept(needs_syntax::error)) {
    const auto code = static_cast<u32>(parse_count(lexer, (u64{1} << error_code_bits) - 1));
    needs.errors.push_back({.code = code, .text = lexer.expect_string()});
  } else {
    // Launching without a need that a newer ptxx wrote could give wrong results.
    lexer.fail_expecting(
        "dynamic_shared_bytes, shared_array, cooperative, overlaps_previous or error after '// ptxx:'");
  }
  lexer.expect(Token::Kind::end, "the end of the '// ptxx:' line");
}

}  // namespace

std::optional<LaunchNeeds> parse_launch_needs(const std::vector<Token>& comments) {
  std::optional<LaunchNeeds> needs;
  for (const Token& comment : comments) {
    if (!comment.text.starts_with(needs_syntax::marker)) { continue; }
    if (!needs) { needs = LaunchNeeds{}; }
    Lexer lexer{comment.text.substr(needs_syntax::marker.size()), comment.line};
    parse_need(lexer, *needs);
  }
  return needs;
}

}  // namespace ptxx::emit
