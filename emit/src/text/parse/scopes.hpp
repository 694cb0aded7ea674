// The names in a function's nested scopes, and their flattening into one.
#pragma once

#include "text/parse/lexer.hpp"

#include <ptxx/emit/module.hpp>

#include <unordered_map>
#include <unordered_set>

namespace ptxx::emit {

/// A label can be used before it is defined, so what a name means is known only when its scope closes. Until
/// `flatten`, `Operand::name` and `Instruction::text` hold the references that this class gives out.
class Scopes {
 public:
  /// A register, or with more than one lane the first register of a vector.
  struct FoundRegister {
    Register first;
    u32 lanes = 1;
  };

  explicit Scopes(Function& function) : function_(function), scopes_(1) {}

  void open() { scopes_.emplace_back(); }
  void close();

  /// Declares `name`, or `name<count>`, or a vector with `lanes`.
  void declare_register(const Token& name, Type type, std::optional<u32> count, u32 lanes);
  /// Declares a parameter or a result, which stays where it is.
  void declare_parameter(const Token& name, const Variable& parameter);
  void declare_variable(const Token& name, Variable variable);
  /// Gives a reference to the new label.
  u32 declare_label(const Token& name);

  [[nodiscard]] std::optional<FoundRegister> find_register(std::string_view name) const;
  /// A reference to the variable, label or function that is visible as `name`.
  u32 refer_to(const Token& name);
  /// A reference to a text that is no name.
  u32 refer_to_text(std::string text);
  /// Notes that the function uses a predefined register, which nothing may hide once the scopes are one.
  void keep_visible(std::string_view name) { predefined_.insert(name); }

  /// Renames what would clash, and fills `Function::names`. Gives the names that the module has to declare.
  std::vector<Token> flatten();

 private:
  struct Symbol {
    enum class Kind : u8 { reg, parameter, variable, label };

    Kind kind;
    std::string_view name;
    /// In `Function::registers` or `Function::variables`.
    u32 index = 0;
    u32 lanes = 1;
    std::vector<u32> references;
  };

  struct Unresolved {
    u32 line = 0;
    std::vector<u32> references;
  };

  template <class Value>
  using ByName = std::unordered_map<std::string_view, Value>;

  struct Scope {
    ByName<u32> symbols;
    ByName<u32> families;
    ByName<u32> labels;
    ByName<Unresolved> unresolved;
  };

  u32 declare(ByName<u32>& names, const Token& name, Symbol symbol);
  void resolve_labels();
  void rename_symbols(const std::vector<Token>& outer_names);
  void number_names();

  Function& function_;
  std::vector<Scope> scopes_;
  std::vector<Symbol> symbols_;
  /// By reference.
  std::vector<std::string> texts_;
  std::unordered_set<std::string_view> predefined_;
  u64 register_count_ = 0;
};

}  // namespace ptxx::emit
