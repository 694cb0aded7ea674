// Names that stay apart when a function's scopes become one.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace ptxx::emit {

/// A name as a member of a register family: `%r12` is number 12 of `%r`.
struct NumberedName {
  std::string_view stem;
  u32 number = 0;
};

[[nodiscard]] std::optional<NumberedName> split_number(std::string_view name);

class UniqueNames {
 public:
  /// Takes `name` if it is free, and otherwise a free name that starts with it.
  std::string claim(std::string_view name);
  /// The same for the names of a family with `count` members.
  std::string claim_family(std::string_view stem, u32 count);

 private:
  // The numbers after one stem that are taken.
  struct Numbers {
    std::optional<u32> family_count;
    std::optional<u32> lowest_single;
  };

  bool try_claim(const std::string& name);
  bool try_claim_family(const std::string& stem, u32 count);
  std::string variant_of(std::string_view name);

  std::unordered_set<std::string> singles_;
  std::unordered_map<std::string, Numbers> stems_;
  u32 variants_ = 0;
};

}  // namespace ptxx::emit
