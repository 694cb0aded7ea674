// A kernel's shared memory. Lasting arrays are variables of their own, and those of a `SharedScope` share one pool.
#pragma once

#include <ptxx/dsl/values/handle.hpp>
#include <ptxx/emit/module.hpp>

#include <vector>

namespace ptxx::detail {

class Builder;
struct FinishedCode;

class Arena {
 public:
  static constexpr u32 max_bytes = 1U << 20;

  // Each gives the array's address.
  Handle allocate(Builder& builder, u32 bytes, u32 alignment);
  Handle launch_part(Builder& builder);

  void open_scope(u32 control_scope);
  void close_scope();

  // Traces `bar.sync 0`.
  static u32 emit_barrier(Builder& builder);
  // A barrier of the whole block has just been traced.
  void note_barrier(const Builder& builder);
  // Adds the barriers that keep one iteration's arrays apart from the next one's.
  void close_loop(Builder& builder, u32 head_position, bool may_skip_barriers);

  // Declares the variables, and points the addresses at them.
  void declare(Builder& builder);
  // Puts a comment with its size before the instruction that takes each pooled array's address.
  void describe_scoped_arrays(FinishedCode& body, emit::Function& function) const;

 private:
  static constexpr u32 nowhere = ~u32{0};

  struct Extent {
    u32 begin = 0;
    u32 end = 0;

    [[nodiscard]] bool overlaps(Extent other) const { return begin < other.end && other.begin < end; }
    friend bool operator==(Extent, Extent) = default;
  };
  struct Variable {
    u32 bytes = 0;
    u32 alignment = 1;
  };
  // An instruction that takes an address in a variable, or in the launch's part if that is `nowhere`.
  struct Use {
    u32 position;
    u32 variable;
  };
  // Part of the pool that was given back. Slow threads may still use it, until a barrier in a scope that is open.
  struct Released {
    Extent extent;
    u32 barrier_scope = nowhere;
  };
  // An array made in a loop, with the barrier that is kept ready before it, and the last one known to precede it.
  struct Repeated {
    Extent extent;
    u32 spare_barrier;
    u32 previous_barrier;
  };
  struct Scoped {
    u32 position;
    u32 bytes;
  };
  struct OpenScope {
    std::size_t live_count;
    u32 control_scope;
  };
  struct Barrier {
    u32 position;
    u32 scope;
  };

  void check_size(const Builder& builder) const;
  Extent take_from_pool(Builder& builder, u32 bytes, u32 alignment);
  [[nodiscard]] std::vector<Extent> still_in_use(const Builder& builder, bool ignore_barriers) const;
  Handle address_in(Builder& builder, u32 variable, u32 offset);

  std::vector<Variable> variables_;
  std::vector<Use> uses_;
  u32 lasting_bytes_ = 0;
  u32 pool_ = nowhere;
  std::vector<Scoped> scoped_;
  std::vector<Extent> live_;
  std::vector<Released> released_;
  std::vector<Repeated> repeated_;
  std::vector<OpenScope> scopes_;
  std::vector<Barrier> barriers_;
};

}  // namespace ptxx::detail
