// Inline PTX is parsed as the body of a function of its own, whose instructions then join the trace.
#include <ptxx/dsl/intrinsics/inline_ptx.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tensor/warpgroup.hpp"
#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

// The newest version that every supported driver reads, which gives an unknown instruction its best chance.
constexpr PtxVersion version_for_unknown_words{8, 4};

// 16-bit instructions need 16-bit registers, which otherwise only halves have.
Scalar inline_scalar(Scalar scalar) {
  if (size_of(scalar) == sizeof(u16)) { return Scalar::f16; }
  return is_integer(scalar) ? promoted(scalar) : scalar;
}

std::optional<Scalar> scalar_for_register(emit::Type type) {
  switch (emit::bits_of(type)) {
    case 1: return Scalar::boolean;
    case 16: return Scalar::f16;
    case 32: return type == emit::Type::f32 ? Scalar::f32 : Scalar::u32;
    case 64: return type == emit::Type::f64 ? Scalar::f64 : Scalar::u64;
    default: return std::nullopt;
  }
}

Handle between_scalars(Handle value, Scalar to) {
  return size_of(to) == sizeof(u16) ? reinterpret_as(value, to) : convert_to(value, to);
}

emit::Function parse_statements(std::string_view statements, std::span<const Handle> operands) {
  std::string text = ".version 8.4\n.target sm_75\n.address_size 64\n.func statements() {";
  for (std::size_t index = 0; index < operands.size(); ++index) {
    text += fmt::format(" .reg .{} %{};", emit::spelling(bits_type(scalar_in(operands[index]))), index);
  }
  const Builder& builder = Builder::current();
  emit::Module module;
  try {
    module = emit::parse(fmt::format("{} {}\n}}\n", text, statements));
  } catch (const Error& error) {
    // The line would be one of the text above.
    const std::string_view message = error.what();
    builder.refuse(fmt::format("inline_ptx with {} registers{}", operands.size(), message.substr(message.find(':'))));
  }
  const emit::Function& function = module.functions.front();
  const bool leaves = std::ranges::any_of(function.body, [](const emit::Instruction& instruction) {
    return instruction.opcode == Opcode::call || instruction.opcode == Opcode::brx || instruction.opcode == Opcode::ret;
  });
  if (leaves || module.functions.size() != 1 || !module.variables.empty() || !function.variables.empty()) {
    builder.refuse("inline_ptx may declare only registers and labels, and cannot use call, brx or ret");
  }
  return function;
}

class Importer {
 public:
  Importer(const emit::Function& source, std::span<const Handle> operands) : source_(source) {
    for (u32 family = 0; family < operands.size(); ++family) {
      registers_[{family, 0}] = builder_.in_register(operands[family]).reg;
    }
    for (const emit::Instruction& instruction : source.body) {
      if (instruction.opcode == Opcode::label) {
        const std::string& label = source.names[instruction.text];
        labels_[label] = builder_.add_name(fmt::format("$inline_{}_{}", builder_.next_construct(), labels_.size()));
      }
    }
  }

  void add(emit::Instruction instruction) {
    for (emit::Operand& operand : instruction.operands) { translate(operand); }
    if (instruction.guard) {
      translate(instruction.guard->predicate);
      if (instruction.guard->predicate.family != static_cast<u32>(Family::predicate)) {
        builder_.refuse("in this inline_ptx, a guard is not a predicate; pass a bool");
      }
    }
    const u32 at = builder_.emit({instruction.opcode, instruction.modifiers, instruction.types}, instruction.operands,
                                 Effect::writes);
    Step& step = builder_.code.steps[at];
    step.foreign = true;
    if (instruction.guard) {
      step.guard = instruction.guard->predicate.number;
      step.guard_negated = instruction.guard->negated;
    }
    if (instruction.opcode >= Opcode::other) { step.text = translate_name(instruction.text); }
    if (instruction.opcode == Opcode::other) {
      builder_.module.version = std::max(builder_.module.version, version_for_unknown_words);
    }
    if (emit::requirement_of(instruction).target == sm_90a) {
      warpgroup_builder("this inline_ptx");
    } else {
      builder_.require_support("this inline_ptx");
    }
  }

 private:
  u32 translate_name(u32 name) {
    const auto label = labels_.find(source_.names[name]);
    return label != labels_.end() ? label->second : builder_.add_name(source_.names[name]);
  }

  void translate(emit::Register& reg) {
    const auto [entry, added] = registers_.try_emplace({reg.family, reg.number});
    if (added) {
      const std::optional<Scalar> scalar = scalar_for_register(source_.registers[reg.family].type);
      if (!scalar) { builder_.refuse("inline_ptx may declare only predicates and registers of 16, 32 or 64 bits"); }
      entry->second = builder_.operand(builder_.fresh(*scalar)).reg;
    }
    reg = entry->second;
  }

  void translate(emit::Operand& operand) {
    if (operand.kind == emit::Operand::Kind::reg) { translate(operand.reg); }
    if (operand.kind == emit::Operand::Kind::name || operand.has_selector) {
      operand.name = translate_name(operand.name);
    }
    for (emit::Operand& item : operand.items) { translate(item); }
  }

  Builder& builder_ = Builder::current();
  const emit::Function& source_;
  std::map<std::pair<u32, u32>, emit::Register> registers_;
  std::map<std::string, u32> labels_;
};

}  // namespace

Handle insert_ptx(LocatedText text, std::optional<Layout> result, std::span<const Handle> inputs) {
  Builder& builder = Builder::current();
  const std::span<const Layout::Leaf> outputs = result ? result->leaves() : std::span<const Layout::Leaf>{};
  std::vector<Handle> operands;
  for (const Layout::Leaf& leaf : outputs) { operands.push_back(builder.fresh(inline_scalar(leaf.scalar))); }
  for (const Handle input : inputs) {
    for (const Handle scalar : scalars_of(input)) {
      operands.push_back(between_scalars(scalar, inline_scalar(scalar_in(scalar))));
    }
  }

  const emit::Function parsed = parse_statements(text.text, operands);
  Importer importer{parsed, operands};
  for (const emit::Instruction& instruction : parsed.body) { importer.add(instruction); }

  if (!result) { return {}; }
  operands.resize(outputs.size());
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    operands[index] = between_scalars(operands[index], outputs[index].scalar);
  }
  return builder.gather(*result, operands);
}

}  // namespace ptxx::detail::plain
