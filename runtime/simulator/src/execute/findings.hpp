// The wording of findings.
#pragma once

#include "execute/state.hpp"

namespace ptxx::simulator {

/// As in "blur.cpp:22 (PTX line 31: ld.shared.f32 %f1, [%r2];)".
[[nodiscard]] std::string describe_site(const Kernel& kernel, u32 site);
/// As in "block (1,0,0)", from a `Block::index`.
[[nodiscard]] std::string describe_block(const Shape& shape, u64 block);
/// As in "thread (3,0,0) of block (1,0,0)".
[[nodiscard]] std::string describe_thread(const Shape& shape, u64 block, u32 thread);
[[nodiscard]] std::string describe_thread(const Context& context, u32 lane);
/// As in "THREAD reads it at SITE".
[[nodiscard]] std::string describe_access(const Launch& launch, const Record& record, bool past);

/// Throws "KIND in 'kernel': DETAILS".
[[noreturn]] void report(const Launch& launch, std::string_view kind, std::string_view details);
/// Throws "KIND in 'kernel': THREAD ACTION at SITE".
[[noreturn]] void report(const Context& context, u32 lane, std::string_view kind, std::string_view action);
[[noreturn]] void report_undefined(const Context& context, LaneMask lanes, std::string_view use);
/// Says what the blocks' threads are waiting for.
[[noreturn]] void report_deadlock(Launch& launch, std::span<Block* const> blocks);

/// Reports an operand that is not defined in every running lane. `use` completes "uses an uninitialised value ...".
inline void require_defined(const Context& context, Slot slot, std::string_view use) {
  const LaneMask undefined = context.warp.registers.doubt(slot).undefined & context.lanes;
  if (undefined != 0) { report_undefined(context, undefined, use); }
}

}  // namespace ptxx::simulator
