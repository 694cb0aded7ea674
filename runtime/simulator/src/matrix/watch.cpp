// Finds registers that are used while a `wgmma` has them, or that it takes without a fence.
#include "execute/findings.hpp"
#include "matrix/decode.hpp"
#include "matrix/handlers.hpp"

#include <fmt/core.h>

namespace ptxx::simulator {
namespace {

u64 key_of(emit::Register reg) { return u64{reg.family} << 32 | reg.number; }

/// Calls `visit(key, use)` for each register that the instruction names.
void for_each_use(const emit::Instruction& instruction, auto visit) {
  const bool is_product = instruction.opcode == Opcode::wgmma;
  for (const Operand& operand : instruction.operands) {
    const bool is_result = &operand == instruction.operands.data() && operand.kind != Operand::Kind::address;
    RegisterUse use = is_result ? RegisterUse::write : RegisterUse::read;
    if (is_product && operand.kind == Operand::Kind::vector) {
      use = is_result ? RegisterUse::sum : RegisterUse::operand;
    }
    for (const Operand& item : operand.items.empty() ? std::span{&operand, 1} : std::span{operand.items}) {
      if (item.kind == Operand::Kind::reg) { visit(key_of(item.reg), use); }
    }
  }
}

[[noreturn]] void report_in_flight(const Context& context, RegisterUse use, const MatrixUnit::Use& earlier) {
  report(context.launch, "unfinished wgmma",
         fmt::format("{} {} at {} {} of the wgmma at {}, which has not been committed and waited for",
                     describe_thread(context, first_lane(context.lanes)),
                     use == RegisterUse::read || use == RegisterUse::operand ? "reads" : "overwrites",
                     describe_site(context.launch.kernel, context.step->site),
                     earlier.is_sum ? "the accumulator" : "an operand",
                     describe_site(context.launch.kernel, earlier.site)));
}

void require_fence(const Context& context, const MatrixUnit::Use& earlier) {
  const u32 fences = context.warp.matrices.fences;
  if (earlier.writer && earlier.fences_before_write == fences) {
    report(context, 0, "missing wgmma fence",
           fmt::format("writes a register at {}, and with no wgmma.fence since then uses it",
                       describe_site(context.launch.kernel, *earlier.writer)));
  }
  if (fences == 0) { report(context, 0, "missing wgmma fence", "has run no wgmma.fence before its first product"); }
}

}  // namespace

WatchedRegisters::WatchedRegisters(const emit::Function& function) {
  for (const emit::Instruction& instruction : function.body) {
    if (instruction.opcode != Opcode::wgmma) { continue; }
    for_each_use(instruction, [&](u64 key, RegisterUse use) {
      if (use >= RegisterUse::operand) { numbers_.emplace(key, static_cast<u32>(numbers_.size())); }
    });
  }
}

void WatchedRegisters::add_checks(Builder& builder, const emit::Instruction& instruction) const {
  if (numbers_.empty()) { return; }
  for_each_use(instruction, [&](u64 key, RegisterUse use) {
    if (numbers_.contains(key)) {
      builder.add(Flow::effect, check_register, {}, static_cast<u32>(use)).target = numbers_.at(key);
    }
  });
}

void check_register(Context& context) {
  if (!context.checked()) { return; }
  MatrixUnit& unit = context.warp.matrices;
  MatrixUnit::Use& latest = unit.uses[context.step->target];
  const auto use = static_cast<RegisterUse>(context.step->variant);
  const bool may_share =
      latest.is_sum ? use == RegisterUse::sum : use == RegisterUse::read || use == RegisterUse::operand;
  if (latest.group > unit.finished_groups && !may_share) { report_in_flight(context, use, latest); }
  if (use == RegisterUse::write) {
    latest.writer = context.step->site;
    latest.fences_before_write = unit.fences;
  } else if (use != RegisterUse::read) {
    require_fence(context, latest);
    latest = {unit.committed_groups + 1, context.step->site, use == RegisterUse::sum};
  }
}

void fence_products(Context& context) { ++context.warp.matrices.fences; }

void commit_products(Context& context) { ++context.warp.matrices.committed_groups; }

void wait_for_products(Context& context) {
  MatrixUnit& unit = context.warp.matrices;
  const u64 unfinished = context.source(0, 0);
  if (unit.committed_groups - unit.finished_groups > unfinished) {
    unit.finished_groups = unit.committed_groups - static_cast<u32>(unfinished);
  }
}

}  // namespace ptxx::simulator
