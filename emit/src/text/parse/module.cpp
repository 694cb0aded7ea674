// The statements outside functions.
#include "text/parse/constant.hpp"
#include "text/parse/function.hpp"
#include "text/syntax.hpp"

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/outline.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

namespace ptxx::emit {
namespace {

class ModuleParser {
 public:
  ModuleParser(std::string_view text, Bodies bodies) : lexer_(text), bodies_(bodies) {}

  Module parse() {
    parse_version();
    parse_target();
    while (!lexer_.at(Token::Kind::end)) { parse_statement(); }
    keep_undefined_functions();
    check_outer_names();
    renumber_files();
    return std::move(module_);
  }

 private:
  void parse_version() {
    lexer_.expect(".version");
    const std::string_view text = lexer_.peek().text;
    const std::size_t dot = text.find('.');
    const bool is_version = (dot == 1 || dot == 2) && text.size() == dot + 2 && is_digit(text.front()) &&
                            is_digit(text[dot - 1]) && is_digit(text.back());
    if (!is_version) { lexer_.fail_expecting("a version such as 8.0"); }
    module_.version = {std::stoi(std::string{text}), text.back() - '0'};
    lexer_.take();
  }

  void parse_target() {
    lexer_.expect(".target");
    try {
      module_.target = Target::parse(lexer_.peek().text);
    } catch (const Error&) { lexer_.fail_expecting("a target such as sm_80"); }
    lexer_.take();
    while (lexer_.accept(",")) { lexer_.expect_identifier(); }
    if (lexer_.accept(".address_size") && !lexer_.accept("64")) { lexer_.fail_expecting("an address size of 64"); }
  }

  void parse_statement() {
    const u32 line = lexer_.peek().line;
    std::optional<LaunchNeeds> needs = parse_launch_needs(lexer_.comments());
    const std::size_t defined = module_.functions.size();
    if (lexer_.accept(".file")) {
      parse_file();
    } else if (lexer_.accept(".section")) {
      skip_section();
    } else if (lexer_.at(".pragma") || lexer_.at(".alias")) {
      module_.directives.push_back(lexer_.take_statement());
    } else {
      parse_declaration(line);
    }
    if (!needs) { return; }
    if (module_.functions.size() == defined || !module_.functions.back().is_kernel) {
      fail_at(line, "'// ptxx:' lines must stand directly before a kernel's definition");
    }
    module_.functions.back().needs = std::move(*needs);
  }

  void parse_file() {
    const u32 number = parse_u32(lexer_);
    if (number != 0) { file_numbers_[number] = static_cast<u32>(module_.files.size() + 1); }
    module_.files.push_back(lexer_.expect_string());
    while (lexer_.accept(",")) { lexer_.expect(Token::Kind::number, "the file's time or size"); }
  }

  // Sections hold only DWARF data.
  void skip_section() {
    lexer_.expect(Token::Kind::directive, "a section's name");
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      if (lexer_.at(Token::Kind::end) || lexer_.at("{")) { lexer_.fail_expecting("'}'"); }
      lexer_.take();
    }
  }

  void parse_declaration(u32 line) {
    const Linkage linkage = parse_linkage(lexer_);
    if (lexer_.at(".entry") || lexer_.at(".func")) {
      add_function(parse_function(lexer_, linkage, use_, bodies_), line);
      return;
    }
    if (lexer_.at(".reg") || lexer_.at(".param")) { lexer_.fail("this can be declared only inside a function"); }
    const DeclarationHead head = parse_declaration_head(lexer_, linkage);
    do { add_variable(parse_variable(lexer_, head, use_), line); } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void add_function(ParsedFunction parsed, u32 line) {
    Function& function = parsed.function;
    if (variable_indices_.contains(function.name) ||
        (function.is_defined && !function_names_.insert(function.name).second)) {
      fail_at(line, cited(function.name) + " is declared twice");
    }
    outer_names_.insert(outer_names_.end(), parsed.outer_names.begin(), parsed.outer_names.end());
    declared_names_.insert(function.name);
    (function.is_defined ? module_.functions : declarations_).push_back(std::move(function));
  }

  void add_variable(Variable variable, u32 line) {
    for (const Relocation& relocation : variable.relocations) addressed_names_.emplace_back(relocation.symbol, line);
    const auto [entry, is_new] = variable_indices_.emplace(variable.name, module_.variables.size());
    if (is_new && declared_names_.insert(variable.name).second) {
      module_.variables.push_back(std::move(variable));
    } else if (!is_new && module_.variables[entry->second].linkage == Linkage::external) {
      module_.variables[entry->second] = std::move(variable);
    } else if (is_new || variable.linkage != Linkage::external) {
      fail_at(line, cited(variable.name) + " is declared twice");
    }
  }

  void keep_undefined_functions() {
    for (Function& function : declarations_) {
      if (function_names_.insert(function.name).second) { module_.functions.push_back(std::move(function)); }
    }
  }

  void check_outer_names() const {
    for (const auto& [name, line] : addressed_names_) {
      if (!declared_names_.contains(name)) fail_at(line, cited(name) + " is not declared");
    }
    const Token* first_unknown = nullptr;
    for (const Token& name : outer_names_) {
      if (declared_names_.contains(std::string{name.text})) { continue; }
      if (first_unknown == nullptr ||
          std::pair{name.line, name.text} < std::pair{first_unknown->line, first_unknown->text}) {
        first_unknown = &name;
      }
    }
    if (first_unknown != nullptr) { fail_at(first_unknown->line, cited(first_unknown->text) + " is not declared"); }
  }

  // A text may number its files as it likes, and nvcc lists them after the functions.
  void renumber_files() {
    for (Function& function : module_.functions) {
      for (Instruction& instruction : function.body) {
        const auto found = file_numbers_.find(instruction.location.file);
        instruction.location =
            found == file_numbers_.end() ? Location{} : Location{found->second, instruction.location.line};
      }
    }
  }

  Lexer lexer_;
  Bodies bodies_;
  Module module_;
  MemoryUse use_;
  std::vector<Function> declarations_;
  std::vector<Token> outer_names_;
  // The names in initial values, with their lines.
  std::vector<std::pair<std::string, u32>> addressed_names_;
  std::unordered_set<std::string> declared_names_;
  std::unordered_set<std::string> function_names_;
  std::unordered_map<std::string, std::size_t> variable_indices_;
  std::unordered_map<u32, u32> file_numbers_;
};

Module parse_module(std::string_view text, Bodies bodies) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.size() > limits::text_bytes) {
    fail_at(1, fmt::format("the text has {} bytes, over the limit of {}", text.size(), limits::text_bytes));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail_at(1, "the text is UTF-16; save it as ASCII or UTF-8");
  }
  if (text.starts_with(byte_order_mark)) { text.remove_prefix(byte_order_mark.size()); }
  while (text.ends_with('\0')) { text.remove_suffix(1); }
  return ModuleParser{text, bodies}.parse();
}

}  // namespace

Module parse(std::string_view text) { return parse_module(text, Bodies::parsed); }

Module parse_outline(std::string_view text) { return parse_module(text, Bodies::skipped); }

}  // namespace ptxx::emit
