#include "join.hpp"

#include <ptxx/emit/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ptxx::cli {
namespace {

// Changes `name`, which is declared in the module, and every mention of it, to one that is not yet taken.
void claim_name(std::string& name, emit::Module& module, std::set<std::string>& taken) {
  const std::string old = name;
  for (int number = 2; !taken.insert(name).second; ++number) { name = fmt::format("{}_{}", old, number); }
  for (emit::Function& function : module.functions) { std::ranges::replace(function.names, old, name); }
}

}  // namespace

std::string join_modules(const std::vector<std::string>& texts) {
  emit::Module joined;
  std::set<std::string> taken;
  for (const std::string& text : texts) {
    emit::Module module = emit::parse(text);
    for (emit::Variable& variable : module.variables) { claim_name(variable.name, module, taken); }
    for (emit::Function& function : module.functions) { claim_name(function.name, module, taken); }
    joined.target = module.target;
    joined.version = std::max(joined.version, module.version);
    std::ranges::move(module.variables, std::back_inserter(joined.variables));
    std::ranges::move(module.functions, std::back_inserter(joined.functions));
  }
  return emit::print(joined);
}

}  // namespace ptxx::cli
