#include <ptxx/emit/module.hpp>

#include <utility>

namespace ptxx::emit {

// FNV-1a rather than std::hash, because codes are written into the PTX and must not depend on the standard library.
ErrorMessage make_error_message(std::string text) {
  constexpr u32 offset_basis = 2166136261;
  constexpr u32 prime = 16777619;
  u32 hash = offset_basis;
  for (const char letter : text) { hash = (hash ^ static_cast<u8>(letter)) * prime; }
  const u32 code = (hash ^ (hash >> error_code_bits)) & ((u32{1} << error_code_bits) - 1);
  return {.code = code, .text = std::move(text)};
}

}  // namespace ptxx::emit
