#include "text/parse/function.hpp"

#include "text/parse/constant.hpp"
#include "text/parse/instruction.hpp"
#include "text/syntax.hpp"

#include <algorithm>

namespace ptxx::emit {
namespace {

class FunctionParser {
 public:
  FunctionParser(Lexer& lexer, MemoryUse& use) : lexer_(lexer), use_(use) {}

  ParsedFunction parse(Linkage linkage, Bodies bodies) {
    function_.linkage = linkage;
    function_.is_kernel = lexer_.take().text == ".entry";
    if (!function_.is_kernel) { function_.results = parse_parameters(); }
    function_.name = lexer_.expect_identifier().text;
    function_.parameters = parse_parameters();
    while (at_function_directive()) { function_.directives.push_back(parse_function_directive()); }
    function_.is_defined = lexer_.at("{");
    if (function_.is_defined && bodies == Bodies::skipped) {
      lexer_.skip_block();
    } else if (lexer_.accept("{")) {
      parse_block();
    } else if (!lexer_.accept(";") && !lexer_.at(Token::Kind::directive)) {
      lexer_.fail_expecting("'{' or ';'");
    }
    std::vector<Token> outer_names = scopes_.flatten();
    return {std::move(function_), std::move(outer_names)};
  }

 private:
  std::vector<Variable> parse_parameters() {
    std::vector<Variable> parameters;
    if (!lexer_.accept("(") || lexer_.accept(")")) { return parameters; }
    do {
      if (!lexer_.at(".param") && !lexer_.at(".reg")) { lexer_.fail_expecting("'.param' or '.reg'"); }
      const DeclarationHead head = parse_declaration_head(lexer_, Linkage::internal);
      const Token name = lexer_.peek();
      const Variable& parameter = parameters.emplace_back(parse_variable(lexer_, head, use_));
      if (parameter.space == Space::reg && parameter.count) { lexer_.fail("a .reg parameter must be a scalar"); }
      scopes_.declare_parameter(name, parameter);
    } while (lexer_.accept(","));
    lexer_.expect(")");
    return parameters;
  }

  // A declaration needs no semicolon, so the module's next statement also ends these.
  [[nodiscard]] bool at_function_directive() const {
    constexpr auto statements = std::to_array<std::string_view>(
        {".entry", ".func", ".visible", ".extern", ".weak", ".common", ".file", ".section", ".alias"});
    return lexer_.at(Token::Kind::directive) && !space_at(lexer_) &&
           std::find(statements.begin(), statements.end(), lexer_.peek().text) == statements.end();
  }

  Directive parse_function_directive() {
    if (lexer_.at(".pragma")) { return {.name = lexer_.take_statement().substr(1)}; }
    Directive directive{.name = std::string{lexer_.take().text.substr(1)}};
    if (lexer_.at(Token::Kind::number)) {
      do { directive.values.push_back(parse_u32(lexer_)); } while (lexer_.accept(","));
    }
    return directive;
  }

  void parse_block() {
    const Lexer::Nested nested{lexer_};
    while (true) {
      for (const Token& comment : lexer_.comments()) {
        add({.opcode = Opcode::comment, .text = scopes_.refer_to_text(unescape(comment.text))}, comment);
      }
      if (lexer_.accept("}")) { return; }
      parse_statement();
    }
  }

  void parse_statement() {
    const Token first = lexer_.peek();
    if (lexer_.at(Token::Kind::word)) {
      lexer_.take();
      add(lexer_.accept(":") ? make_label(first) : parse_instruction(lexer_, scopes_, first), first);
    } else if (lexer_.accept("@")) {
      const Guard guard = parse_guard(lexer_, scopes_);
      Instruction instruction = parse_instruction(lexer_, scopes_, lexer_.expect(Token::Kind::word, "an instruction"));
      instruction.guard = guard;
      add(std::move(instruction), first);
    } else if (lexer_.accept("{")) {
      scopes_.open();
      parse_block();
      scopes_.close();
    } else if (lexer_.accept(".loc")) {
      parse_location();
    } else if (lexer_.at(".pragma") || lexer_.at(".callprototype")) {
      add({.opcode = Opcode::directive, .text = scopes_.refer_to_text(lexer_.take_statement())}, first);
    } else if (lexer_.at(".branchtargets") || lexer_.at(".calltargets")) {
      add(parse_targets(), first);
    } else if (lexer_.at(Token::Kind::directive)) {
      parse_declarations();
    } else if (!lexer_.accept(";")) {
      lexer_.fail_expecting("an instruction or '}'");
    }
  }

  Instruction make_label(const Token& name) {
    if (!is_identifier(name.text)) { fail_at(name.line, cited(name.text) + " cannot be a label"); }
    return {.opcode = Opcode::label, .text = scopes_.declare_label(name)};
  }

  Instruction parse_targets() {
    Instruction list{.opcode = Opcode::directive, .text = scopes_.refer_to_text(std::string{lexer_.take().text})};
    do {
      if (scopes_.find_register(lexer_.peek().text)) { lexer_.fail_expecting("a label or a function"); }
      list.operands.push_back(Operand::named(scopes_.refer_to(lexer_.expect_identifier())));
    } while (lexer_.accept(","));
    lexer_.expect(";");
    return list;
  }

  Location parse_position() {
    const Location location{.file = parse_u32(lexer_), .line = parse_u32(lexer_)};
    lexer_.expect(Token::Kind::number, "a column");
    return location;
  }

  // Inlined code keeps its own line, as in a debugger's innermost frame.
  void parse_location() {
    location_ = parse_position();
    if (!lexer_.accept(",")) { return; }
    lexer_.expect("function_name");
    if (!lexer_.accept(".debug_str")) { lexer_.expect_identifier(); }
    static_cast<void>(parse_offset(lexer_));
    lexer_.expect(",");
    lexer_.expect("inlined_at");
    parse_position();
  }

  void parse_declarations() {
    const DeclarationHead head = parse_declaration_head(lexer_, parse_linkage(lexer_));
    do {
      const Token name = lexer_.peek();
      if (head.variable.space == Space::reg) {
        lexer_.expect_identifier();
        scopes_.declare_register(name, head.variable.type, parse_family_count(), head.lanes);
      } else {
        scopes_.declare_variable(name, parse_variable(lexer_, head, use_));
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  std::optional<u32> parse_family_count() {
    if (!lexer_.accept("<")) { return std::nullopt; }
    const u32 count = parse_u32(lexer_);
    lexer_.expect(">");
    return count;
  }

  void add(Instruction instruction, const Token& first) {
    const u32 levels = first.indent / indent_width;
    instruction.depth = instruction.opcode == Opcode::label ? levels : std::max(levels, u32{1}) - 1;
    instruction.location = location_;
    instruction.line = first.line;
    function_.body.push_back(std::move(instruction));
  }

  Lexer& lexer_;
  MemoryUse& use_;
  Function function_;
  Scopes scopes_{function_};
  Location location_;
};

}  // namespace

ParsedFunction parse_function(Lexer& lexer, Linkage linkage, MemoryUse& use, Bodies bodies) {
  return FunctionParser{lexer, use}.parse(linkage, bodies);
}

}  // namespace ptxx::emit
