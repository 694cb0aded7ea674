// The forms of instructions that the simulator is compared with a GPU on, and their operands.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <string>
#include <vector>

namespace ptxx::conformance {

/// PTX that computes %d from %a, %b, %c and %e. It may use the predicates %p and %q, the register %x of %d's width,
/// and eight bytes of memory at each of %cell, which is global, and %slot, which is shared.
struct Form {
  std::string code;
  /// The types of %d and of the operands. An operand may also be a "count", an "angle" or a "lane".
  std::string result;
  std::vector<std::string> operands;
  /// For an approximate instruction, the error allowed in a result of magnitude at least `scale`, relative to it.
  double tolerance = 0;
  double scale = 0;
};

std::vector<Form> integer_forms();
std::vector<Form> floating_forms();
std::vector<Form> conversion_forms();
std::vector<Form> warp_and_atomic_forms();

inline constexpr std::size_t cases = 4096;

/// The width of a type, or of another kind of operand.
u32 width_of(const std::string& type);
/// Operand `position` of every case. The first cases pair every boundary value with every other.
std::vector<u64> operands_of(const std::string& type, std::size_t position);
/// Whether results agree: bit for bit, or as NaNs, or within the form's tolerance.
bool agree(const Form& form, u64 one, u64 other);

}  // namespace ptxx::conformance
