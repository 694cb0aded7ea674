#include "builder/arena.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "builder/builder.hpp"

namespace ptxx::detail {
namespace {

constexpr u32 max_static_bytes = 48 * 1024;
// Up to this size, more memory costs less than a barrier.
constexpr u32 small_array_bytes = 1024;

}  // namespace

Handle Arena::allocate(Builder& builder, u32 bytes, u32 alignment) {
  builder.require_kernel("shared memory");
  const bool pooled = !scopes_.empty() && scopes_.back().control_scope == builder.scopes.current();
  if (!pooled) {
    variables_.push_back({bytes, alignment});
    lasting_bytes_ += aligned_up(bytes, alignment);
    check_size(builder);
    return address_in(builder, static_cast<u32>(variables_.size() - 1), 0);
  }
  if (pool_ == nowhere) {
    pool_ = static_cast<u32>(variables_.size());
    variables_.emplace_back();
  }
  const Extent extent = take_from_pool(builder, bytes, alignment);
  Variable& pool = variables_[pool_];
  pool = {std::max(pool.bytes, extent.end), std::max(pool.alignment, alignment)};
  check_size(builder);
  live_.push_back(extent);
  scoped_.push_back({builder.position(), bytes});
  return address_in(builder, pool_, extent.begin);
}

void Arena::check_size(const Builder& builder) const {
  if (lasting_bytes_ + (pool_ == nowhere ? 0 : variables_[pool_].bytes) > max_bytes) {
    builder.refuse(fmt::format("a kernel may declare {} bytes of shared memory", max_bytes));
  }
}

Handle Arena::launch_part(Builder& builder) {
  builder.require_kernel("shared memory");
  return address_in(builder, nowhere, 0);
}

Arena::Extent Arena::take_from_pool(Builder& builder, u32 bytes, u32 alignment) {
  const auto first_fit = [&](std::vector<Extent> taken) {
    std::ranges::sort(taken, {}, &Extent::begin);
    Extent fit{0, bytes};
    for (const Extent other : taken) {
      if (fit.overlaps(other)) { fit = {aligned_up(other.end, alignment), aligned_up(other.end, alignment) + bytes}; }
    }
    return fit;
  };
  std::vector<Extent> taken = still_in_use(builder, false);
  taken.insert(taken.end(), live_.begin(), live_.end());
  const Extent untouched = first_fit(taken);
  const Extent tightest = first_fit(live_);
  if (bytes > small_array_bytes && untouched.end > variables_[pool_].bytes && untouched != tightest) {
    emit_barrier(builder);
    note_barrier(builder);
    return tightest;
  }
  if (!builder.loops.empty()) {
    std::erase_if(barriers_, [&](Barrier barrier) { return builder.scopes.ended(barrier.scope) != nullptr; });
    const u32 spare = emit_barrier(builder);
    builder.code.steps[spare].effect = Effect::erased;
    repeated_.push_back({untouched, spare, barriers_.empty() ? 0 : barriers_.back().position});
  }
  return untouched;
}

std::vector<Arena::Extent> Arena::still_in_use(const Builder& builder, bool ignore_barriers) const {
  std::vector<Extent> extents;
  for (const Released& released : released_) {
    if (ignore_barriers || released.barrier_scope == nowhere ||
        builder.scopes.ended(released.barrier_scope) != nullptr) {
      extents.push_back(released.extent);
    }
  }
  return extents;
}

void Arena::open_scope(u32 control_scope) { scopes_.push_back({live_.size(), control_scope}); }

void Arena::close_scope() {
  for (; live_.size() > scopes_.back().live_count; live_.pop_back()) {
    std::erase_if(released_, [&](const Released& released) { return released.extent == live_.back(); });
    released_.push_back({live_.back()});
  }
  scopes_.pop_back();
}

u32 Arena::emit_barrier(Builder& builder) {
  return builder.emit({Opcode::bar, {Modifier::sync}}, {emit::Operand::integer(0)}, Effect::writes);
}

void Arena::note_barrier(const Builder& builder) {
  const u32 scope = builder.scopes.current();
  while (!barriers_.empty() &&
         (barriers_.back().scope == scope || builder.scopes.ended(barriers_.back().scope) != nullptr)) {
    barriers_.pop_back();
  }
  barriers_.push_back({builder.position(), scope});
  for (Released& released : released_) {
    if (released.barrier_scope == nowhere || builder.scopes.ended(released.barrier_scope) != nullptr) {
      released.barrier_scope = scope;
    }
  }
}

void Arena::close_loop(Builder& builder, u32 head_position, bool may_skip_barriers) {
  if (repeated_.empty()) { return; }
  const std::vector<Extent> in_use = still_in_use(builder, may_skip_barriers);
  for (auto array = repeated_.rbegin(); array != repeated_.rend() && array->spare_barrier >= head_position; ++array) {
    const bool races = std::ranges::any_of(in_use, [&](Extent extent) { return extent.overlaps(array->extent); });
    if (races && array->previous_barrier <= head_position) {
      builder.code.steps[array->spare_barrier].effect = Effect::writes;
    }
  }
}

Handle Arena::address_in(Builder& builder, u32 variable, u32 offset) {
  const Handle address = builder.fresh(Scalar::u32);
  const emit::Operand symbol{.kind = emit::Operand::Kind::name, .value = offset};
  uses_.push_back(
      {builder.emit({Opcode::mov, {}, {emit::Type::u32}}, {builder.operand(address), symbol}, Effect::none, true),
       variable});
  return address;
}

void Arena::declare(Builder& builder) {
  if (uses_.empty()) { return; }
  constexpr u32 vector_alignment = 16;
  std::vector<u32> offsets;
  u32 total = 0;
  u32 alignment = vector_alignment;
  for (const Variable& variable : variables_) {
    offsets.push_back(aligned_up(total, variable.alignment));
    total = aligned_up(offsets.back() + variable.bytes, vector_alignment);
    alignment = std::max(alignment, variable.alignment);
  }

  const bool all_dynamic = total > max_static_bytes;
  const auto variable_named = [&](std::string name, u32 bytes, u32 own_alignment) {
    return emit::Variable{
        .name = std::move(name), .space = emit::Space::shared, .count = bytes, .alignment = own_alignment};
  };
  std::vector<u32> names;
  for (u32 index = 0; !all_dynamic && index < variables_.size(); ++index) {
    const std::string name = index == pool_ ? "$shared_pool" : fmt::format("$shared_{}", index);
    builder.function.variables.push_back(variable_named(name, variables_[index].bytes, variables_[index].alignment));
    names.push_back(builder.add_name(name));
  }
  u32 dynamic_name = nowhere;
  if (all_dynamic || std::ranges::count(uses_, nowhere, &Use::variable) != 0) {
    // Each kernel of a module has a name of its own for it, with its own alignment.
    const std::size_t others = builder.module.functions.size();
    const std::string name = others == 0 ? "$dynamic_shared" : fmt::format("$dynamic_shared_{}", others);
    builder.module.variables.push_back(variable_named(name, 0, all_dynamic ? alignment : vector_alignment));
    builder.module.variables.back().linkage = emit::Linkage::external;
    dynamic_name = builder.add_name(name);
  }
  builder.function.needs.dynamic_shared_bytes = all_dynamic ? total : 0;
  for (std::size_t index = 0; all_dynamic && index < variables_.size(); ++index) {
    builder.function.needs.shared_parts.push_back({offsets[index], variables_[index].bytes});
  }

  for (const Use use : uses_) {
    Slot& symbol = builder.code.slot(builder.code.steps[use.position], 1);
    symbol.number = all_dynamic || use.variable == nowhere ? dynamic_name : names[use.variable];
    if (all_dynamic) { symbol.value += use.variable == nowhere ? total : offsets[use.variable]; }
  }
}

}  // namespace ptxx::detail
