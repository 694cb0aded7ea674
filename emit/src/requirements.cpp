// What instructions and modules need of the target and the PTX version.
#include <ptxx/emit/module.hpp>

#include <algorithm>

namespace ptxx::emit {
namespace {

void raise_to(Requirement& needed, const Requirement& more) {
  needed.target = std::max(needed.target, more.target);
  needed.version = std::max(needed.version, more.version);
}

// Some words are older than their use together.
Requirement combination_requirement(const Instruction& instruction) {
  const Types& types = instruction.types;
  const bool half = types.contains(Type::f16) || types.contains(Type::f16x2);
  const bool brain = types.contains(Type::bf16) || types.contains(Type::bf16x2);
  constexpr Requirement hopper{sm_90, {7, 8}};
  switch (instruction.opcode) {
    case Opcode::min:
    case Opcode::max: return half ? Requirement{sm_80, {7, 0}} : Requirement{};
    case Opcode::abs: return half ? Requirement{sm_75, {6, 5}} : Requirement{};
    case Opcode::fma:
    case Opcode::neg: return {};
    case Opcode::cvt:
      if (brain && !types.contains(Type::f32)) { return hopper; }
      if (types.contains(Type::f16x2)) { return {sm_80, {7, 0}}; }
      return brain && types[0] == Type::f32 ? Requirement{sm_80, {7, 1}} : Requirement{};
    default: return brain ? hopper : Requirement{};
  }
}

}  // namespace

Requirement requirement_of(const Instruction& instruction) {
  Requirement needed = requirement_of(instruction.opcode);
  for (const Modifier modifier : instruction.modifiers) { raise_to(needed, requirement_of(modifier)); }
  for (const Type type : instruction.types) { raise_to(needed, requirement_of(type)); }
  for (const Operand& operand : instruction.operands) {
    if (operand.kind == Operand::Kind::special) {
      raise_to(needed, requirement_of(static_cast<Special>(operand.value)));
    }
  }
  raise_to(needed, combination_requirement(instruction));
  return needed;
}

PtxVersion lowest_version(const Module& module) {
  PtxVersion version = module.target.lowest_version();
  for (const Function& function : module.functions) {
    for (const Instruction& instruction : function.body) {
      version = std::max(version, requirement_of(instruction).version);
    }
  }
  return version;
}

}  // namespace ptxx::emit
