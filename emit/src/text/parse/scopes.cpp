#include "text/parse/scopes.hpp"

#include "text/parse/unique_names.hpp"

#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::emit {
namespace {

template <class Renumber>
void renumber_operands(std::vector<Operand>& operands, const Renumber& renumber) {
  for (Operand& operand : operands) {
    if (operand.kind == Operand::Kind::name || operand.has_selector) { renumber(operand.name); }
    renumber_operands(operand.items, renumber);
  }
}

void append_references(std::vector<u32>& to, const std::vector<u32>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

void Scopes::close() {
  resolve_labels();
  ByName<Unresolved> left = std::move(scopes_.back().unresolved);
  scopes_.pop_back();
  // Moving the fewer names keeps deep nesting from copying every name at every level.
  if (left.size() > scopes_.back().unresolved.size()) left.swap(scopes_.back().unresolved);
  for (const auto& [name, use] : left) {
    Unresolved& outer = scopes_.back().unresolved.try_emplace(name, Unresolved{.line = use.line}).first->second;
    outer.line = std::min(outer.line, use.line);
    append_references(outer.references, use.references);
  }
}

void Scopes::resolve_labels() {
  Scope& scope = scopes_.back();
  for (const auto& [name, symbol] : scope.labels) {
    if (const auto use = scope.unresolved.extract(name)) {
      append_references(symbols_[symbol].references, use.mapped().references);
    }
  }
}

u32 Scopes::declare(ByName<u32>& names, const Token& name, Symbol symbol) {
  const auto index = static_cast<u32>(symbols_.size());
  if (!names.emplace(name.text, index).second) { fail_at(name.line, cited(name.text) + " is declared twice"); }
  symbol.name = name.text;
  symbols_.push_back(std::move(symbol));
  return index;
}

void Scopes::declare_register(const Token& name, Type type, std::optional<u32> count, u32 lanes) {
  const u64 members = u64{count.value_or(1)} * lanes;
  register_count_ += members;
  if (register_count_ > limits::registers) {
    fail_at(name.line, fmt::format("{} is over the limit of {} registers", cited(function_.name), limits::registers));
  }
  const auto family = static_cast<u32>(function_.registers.size());
  declare(count ? scopes_.back().families : scopes_.back().symbols, name,
          {.kind = Symbol::Kind::reg, .index = family, .lanes = lanes});
  function_.registers.push_back({.type = type, .count = lanes > 1 ? static_cast<u32>(members) : count});
}

void Scopes::declare_parameter(const Token& name, const Variable& parameter) {
  if (parameter.space == Space::reg) {
    declare_register(name, parameter.type, std::nullopt, 1);
  } else {
    declare(scopes_.back().symbols, name, {.kind = Symbol::Kind::parameter});
  }
}

void Scopes::declare_variable(const Token& name, Variable variable) {
  declare(scopes_.back().symbols, name,
          {.kind = Symbol::Kind::variable, .index = static_cast<u32>(function_.variables.size())});
  function_.variables.push_back(std::move(variable));
}

u32 Scopes::declare_label(const Token& name) {
  const u32 reference = refer_to_text({});
  declare(scopes_.back().labels, name, {.kind = Symbol::Kind::label, .references = {reference}});
  return reference;
}

std::optional<Scopes::FoundRegister> Scopes::find_register(std::string_view name) const {
  const std::optional<NumberedName> split = split_number(name);
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto single = scope->symbols.find(name); single != scope->symbols.end()) {
      const Symbol& symbol = symbols_[single->second];
      if (symbol.kind != Symbol::Kind::reg) { return std::nullopt; }
      return FoundRegister{{symbol.index, 0}, symbol.lanes};
    }
    if (!split) { continue; }
    if (const auto family = scope->families.find(split->stem); family != scope->families.end()) {
      const Symbol& symbol = symbols_[family->second];
      if (split->number < function_.registers[symbol.index].count.value_or(0) / symbol.lanes) {
        return FoundRegister{{symbol.index, split->number * symbol.lanes}, symbol.lanes};
      }
    }
  }
  return std::nullopt;
}

u32 Scopes::refer_to(const Token& name) {
  const auto share = [this](std::vector<u32>& references) {
    if (references.empty()) { references.push_back(refer_to_text({})); }
    return references.front();
  };
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->symbols.find(name.text); found != scope->symbols.end()) {
      return share(symbols_[found->second].references);
    }
  }
  return share(
      scopes_.back().unresolved.try_emplace(name.text, Unresolved{.line = name.line}).first->second.references);
}

u32 Scopes::refer_to_text(std::string text) {
  texts_.push_back(std::move(text));
  return static_cast<u32>(texts_.size() - 1);
}

std::vector<Token> Scopes::flatten() {
  resolve_labels();
  std::vector<Token> outer_names;
  for (const auto& [name, use] : scopes_.back().unresolved) {
    outer_names.push_back({.text = name, .line = use.line});
    for (const u32 reference : use.references) { texts_[reference] = name; }
  }
  rename_symbols(outer_names);
  number_names();
  return outer_names;
}

// Parameters come first and differ from each other, so they keep their names.
void Scopes::rename_symbols(const std::vector<Token>& outer_names) {
  UniqueNames names;
  for (const Token& name : outer_names) { names.claim(name.text); }
  for (const std::string_view name : predefined_) { names.claim(name); }
  for (const Symbol& symbol : symbols_) {
    if (symbol.kind == Symbol::Kind::reg) {
      RegisterFamily& family = function_.registers[symbol.index];
      if (family.count == 0U) { continue; }
      family.name = family.count ? names.claim_family(symbol.name, *family.count) : names.claim(symbol.name);
      continue;
    }
    const std::string name = names.claim(symbol.name);
    if (symbol.kind == Symbol::Kind::variable) { function_.variables[symbol.index].name = name; }
    for (const u32 reference : symbol.references) { texts_[reference] = name; }
  }
}

// Equal texts get one index, so a branch and its label have the same.
void Scopes::number_names() {
  ByName<u32> indices;
  std::vector<u32> index_of;
  for (const std::string& text : texts_) {
    const auto [entry, is_new] = indices.emplace(text, static_cast<u32>(indices.size()));
    if (is_new) { function_.names.push_back(text); }
    index_of.push_back(entry->second);
  }
  const auto renumber = [&](u32& reference) { reference = index_of[reference]; };
  for (Instruction& instruction : function_.body) {
    if (instruction.opcode >= Opcode::other) { renumber(instruction.text); }
    renumber_operands(instruction.operands, renumber);
  }
}

}  // namespace ptxx::emit
