#include "decode/link.hpp"

#include "decode/builder.hpp"
#include "matrix/decode.hpp"

#include <ptxx/emit/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::simulator {
namespace {

/// The further stack that each thread gets where functions may recurse.
constexpr u64 recursion_bytes = u64{16} << 10;
constexpr u64 max_local_bytes = u64{512} << 10;

/// Stand for what a function does on entry, and when it runs off its end.
const emit::Instruction function_start{.opcode = Opcode::call};
const emit::Instruction function_end{.opcode = Opcode::ret};

struct Callees {
  /// Indices into the module's functions, callers mostly before those that they call.
  std::vector<std::size_t> functions;
  bool may_recurse = false;
};

/// The functions that a kernel names, directly or not, and those whose addresses are in variables.
Callees find_callees(const emit::Module& module, const emit::Function& entry, const Symbols& symbols) {
  Callees callees;
  std::vector<bool> is_found(module.functions.size());
  const auto add = [&](const std::string& name) {
    const auto symbol = symbols.find(name);
    if (symbol == symbols.end() || symbol->second.space != Space::generic) { return; }
    const std::size_t index = symbol->second.address - first_function_address;
    if (module.functions[index].is_kernel) { return; }
    callees.may_recurse = callees.may_recurse || is_found[index];
    if (!is_found[index]) { callees.functions.push_back(index); }
    is_found[index] = true;
  };
  std::ranges::for_each(entry.names, add);
  for (const emit::Variable& variable : module.variables) {
    std::ranges::for_each(variable.relocations, add, &emit::Relocation::symbol);
    callees.may_recurse = callees.may_recurse || (!variable.relocations.empty() && !callees.functions.empty());
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t done = 0; done < callees.functions.size(); ++done) {
    std::ranges::for_each(module.functions[callees.functions[done]].names, add);
  }
  return callees;
}

void require_target(const Builder& builder, const emit::Instruction& instruction, Target target) {
  const Target needed = emit::requirement_of(instruction).target;
  if (needed.suffix() == 'a' ? target != needed : target < needed) {
    builder.refuse(fmt::format("it needs .target {}, not {}", needed.name(), target.name()));
  }
}

void decode_instruction(Builder& builder, const emit::Instruction& instruction, const WatchedRegisters& watched,
                        Target target) {
  constexpr std::array families{decode_control, decode_memory,     decode_synchronisation, decode_asynchronous,
                                decode_matrix,  decode_comparison, decode_conversion,      decode_floating,
                                decode_integer, decode_bits};
  builder.begin(instruction);
  require_target(builder, instruction, target);
  watched.add_checks(builder, instruction);
  if (std::ranges::none_of(families, [&](auto decode) { return decode(builder); })) {
    builder.refuse("it is not implemented");
  }
  builder.end();
}

Routine decode_function(Linkage& linkage, const emit::Function& function) {
  const auto entry = static_cast<u32>(linkage.kernel.steps.size());
  Builder builder{linkage, function};
  const WatchedRegisters watched{function};
  const Target target = linkage.kernel.module->target;
  builder.begin(function_start);
  decode_prologue(builder);
  builder.end();
  for (const emit::Instruction& instruction : function.body) {
    if (instruction.opcode == Opcode::label) {
      builder.place_label(function.names.at(instruction.text));
    } else if (instruction.opcode == Opcode::comment) {
      builder.note_comment(function.names.at(instruction.text));
    } else if (instruction.opcode != Opcode::directive) {
      decode_instruction(builder, instruction, watched, target);
    }
  }
  decode_instruction(builder, function_end, watched, target);
  linkage.kernel.steps.back().counted = false;
  linkage.kernel.local_bytes += builder.frame_bytes();
  return {true, entry, builder.finish()};
}

}  // namespace

Kernel link(const emit::Module& module, const emit::Function& entry, const Symbols& symbols) {
  Kernel kernel{.module = &module, .function = &entry, .constants = std::vector<Row>(2)};
  lay_out_dynamic_shared(kernel);
  Linkage linkage{kernel, symbols};
  Callees callees = find_callees(module, entry, symbols);
  kernel.has_calls = !callees.functions.empty();
  kernel.routines.resize(kernel.has_calls ? module.functions.size() : 0);
  // The lowest step runs first, so with callees in front, lanes that skip a call wait for those that make it.
  std::ranges::reverse(callees.functions);
  for (const std::size_t index : callees.functions) {
    kernel.routines[index] = decode_function(linkage, module.functions[index]);
  }
  kernel.entry = decode_function(linkage, entry).entry;
  if (kernel.local_bytes > max_local_bytes) {
    throw Error(ErrorKind::compile,
                fmt::format("'{}' needs {} bytes of local memory for each thread, but the limit is {}", entry.name,
                            kernel.local_bytes, max_local_bytes));
  }
  kernel.local_bytes += callees.may_recurse ? recursion_bytes : 0;
  return kernel;
}

}  // namespace ptxx::simulator
