// What instructions and modules need of the target and the PTX version.
#include <ptxx/emit/module.hpp>

#include <algorithm>

namespace ptxx::emit {
namespace {

constexpr Requirement ampere{sm_80, {7, 0}};
constexpr Requirement hopper{sm_90, {7, 8}};

void raise_to(Requirement& needed, const Requirement& more) {
  needed.target = std::max(needed.target, more.target);
  needed.version = std::max(needed.version, more.version);
}

constexpr Requirement on_any_target(int major, int minor) { return {Target{0, 0}, {major, minor}}; }

constexpr Requirement only_if(bool condition, Requirement needed) { return condition ? needed : Requirement{}; }

bool has_half(const Instruction& instruction) {
  return instruction.types.contains(Type::f16) || instruction.types.contains(Type::f16x2);
}

bool has_brain_float(const Instruction& instruction) {
  return instruction.types.contains(Type::bf16) || instruction.types.contains(Type::bf16x2);
}

bool starts_with(const Instruction& instruction, Operand::Kind kind) {
  return !instruction.operands.empty() && instruction.operands.front().kind == kind;
}

bool orders_memory(const Modifiers& modifiers) {
  return modifiers.contains(Modifier::acquire) || modifiers.contains(Modifier::release) ||
         modifiers.contains(Modifier::relaxed);
}

Requirement conversion_requirement(const Instruction& instruction) {
  const Types& types = instruction.types;
  if (types.contains(Type::tf32)) { return only_if(!instruction.modifiers.contains(Modifier::rna), hopper); }
  if (types.contains(Type::f16x2)) { return ampere; }
  if (!has_brain_float(instruction)) { return {}; }
  if (!types.contains(Type::f32)) { return hopper; }
  if (types[0] != Type::f32) { return {}; }
  return instruction.modifiers.contains(Modifier::ftz) ? hopper : Requirement{sm_80, {7, 1}};
}

Requirement mma_requirement(const Instruction& instruction) {
  const Types& types = instruction.types;
  const bool has_sixteen_rows = instruction.modifiers.contains(Modifier::m16n8);
  if (types.contains(Type::f64)) { return has_sixteen_rows ? hopper : ampere; }
  if (types.contains(Type::e4m3) || types.contains(Type::e5m2)) { return {sm_89, {8, has_half(instruction) ? 7 : 4}}; }
  return only_if(has_sixteen_rows && !instruction.modifiers.contains(Modifier::k8), ampere);
}

Requirement wgmma_requirement(const Types& types) {
  return {sm_90a, {8, types.contains(Type::s8) && types.contains(Type::u8) ? 4 : 0}};
}

Requirement extremum_requirement(const Instruction& instruction) {
  if (instruction.operands.size() > 3) { return {sm_100, {8, 8}}; }
  if (instruction.modifiers.contains(Modifier::relu)) { return {sm_90, {8, 0}}; }
  return only_if(has_half(instruction), ampere);
}

Requirement access_requirement(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  if (modifiers.contains(Modifier::async)) { return on_any_target(8, 1); }
  const u32 bits = instruction.types.empty() ? 0 : bits_of(instruction.types[0]);
  if (bits == 64 && modifiers.contains(Modifier::v4)) { return {sm_100, {8, 8}}; }
  return only_if(bits == 128 && modifiers.contains(Modifier::sys), on_any_target(8, 4));
}

Requirement atomic_requirement(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  if (instruction.types.contains(Type::b128)) { return {sm_90, {8, modifiers.contains(Modifier::sys) ? 4 : 3}}; }
  if (modifiers.contains(Modifier::v2) || modifiers.contains(Modifier::v4)) { return {sm_90, {8, 1}}; }
  return only_if(has_brain_float(instruction), hopper);
}

Requirement mbarrier_requirement(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  if (modifiers.contains(Modifier::relaxed)) { return {sm_90, {8, 6}}; }
  Requirement needed = only_if(orders_memory(modifiers), on_any_target(8, 0));
  const bool arrives = modifiers.contains(Modifier::arrive) || modifiers.contains(Modifier::arrive_drop);
  if (arrives && !modifiers.contains(Modifier::no_complete) && instruction.operands.size() > 2) {
    raise_to(needed, hopper);
  }
  if (modifiers.contains(Modifier::shared_cluster)) { raise_to(needed, on_any_target(8, 0)); }
  if (starts_with(instruction, Operand::Kind::sink)) { raise_to(needed, on_any_target(7, 1)); }
  return needed;
}

// ptxas 13 takes a one-way fence on any target, but the manual does not promise it, and older drivers refuse it.
Requirement fence_requirement(const Modifiers& modifiers) {
  return only_if(orders_memory(modifiers) && !modifiers.contains(Modifier::mbarrier_init), {sm_90, {8, 6}});
}

Requirement barrier_requirement(const Modifiers& modifiers) {
  if (orders_memory(modifiers)) { return on_any_target(8, 0); }
  return only_if(modifiers.contains(Modifier::cta), on_any_target(7, 8));
}

// The register after a copy's size may be the predicate that PTX 7.5 added, and an operand does not tell its type.
Requirement copy_requirement(const Instruction& instruction) {
  return only_if(instruction.operands.size() > 3 && instruction.operands[3].kind == Operand::Kind::reg,
                 on_any_target(7, 5));
}

Requirement bulk_copy_requirement(const Modifiers& modifiers) {
  const bool loads_own_block =
      modifiers.contains(Modifier::mbarrier_complete_tx_bytes) && !modifiers.contains(Modifier::shared_cluster);
  return only_if(loads_own_block, on_any_target(8, 6));
}

// Some words are older than their use together.
Requirement combination_requirement(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const bool half = has_half(instruction);
  const Requirement for_brain_float = only_if(has_brain_float(instruction), hopper);
  switch (instruction.opcode) {
    case Opcode::fma:
    case Opcode::neg: return {};
    case Opcode::abs: return only_if(half, on_any_target(6, 5));
    case Opcode::ex2: return half ? on_any_target(7, 0) : for_brain_float;
    case Opcode::set:
      return half && !has_brain_float(instruction) && kind_of(instruction.types[0]) != TypeKind::floating
                 ? on_any_target(6, 5)
                 : for_brain_float;
    case Opcode::min:
    case Opcode::max: return extremum_requirement(instruction);
    case Opcode::mma: return mma_requirement(instruction);
    case Opcode::wgmma:
    case Opcode::setmaxnreg: return wgmma_requirement(instruction.types);
    case Opcode::lop3: return only_if(!modifiers.empty(), on_any_target(8, 2));
    case Opcode::cvt: return conversion_requirement(instruction);
    case Opcode::cvta:
    case Opcode::isspacep: return only_if(modifiers.contains(Modifier::param), on_any_target(7, 7));
    case Opcode::ld:
    case Opcode::st: return access_requirement(instruction);
    case Opcode::atom:
    case Opcode::red: return atomic_requirement(instruction);
    case Opcode::fence: return fence_requirement(modifiers);
    case Opcode::bar:
    case Opcode::barrier: return barrier_requirement(modifiers);
    case Opcode::mbarrier: return mbarrier_requirement(instruction);
    case Opcode::cp_async: return copy_requirement(instruction);
    case Opcode::cp_async_bulk: return bulk_copy_requirement(modifiers);
    default: return for_brain_float;
  }
}

PtxVersion lowest_version_of(const Variable& variable) {
  const bool masks_an_address = !variable.relocations.empty() && bits_of(variable.type) == 8;
  return masks_an_address ? PtxVersion{7, 1} : requirement_of(variable.type).version;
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
  for (const Variable& variable : module.variables) version = std::max(version, lowest_version_of(variable));
  for (const Function& function : module.functions) {
    for (const Variable& variable : function.variables) version = std::max(version, lowest_version_of(variable));
    for (const RegisterFamily& family : function.registers) {
      if (family.count != 0U) version = std::max(version, requirement_of(family.type).version);
    }
    for (const Instruction& instruction : function.body) {
      version = std::max(version, requirement_of(instruction).version);
    }
  }
  return version;
}

}  // namespace ptxx::emit
