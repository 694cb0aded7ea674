// The plain form of a value, and the untemplated functions that every typed form forwards to.
#pragma once

#include <ptxx/dsl/location.hpp>
#include <ptxx/dsl/types/rules.hpp>

#include <optional>

namespace ptxx::detail {

// How an operand may be used: freely, freely but read at each use, or only where it is written.
enum class Form : u8 { value, variable, temporary };

struct DeviceObject {
  template <ScalarType Host>
  explicit operator Host() const {
    static_assert(!std::same_as<Host, bool>,
                  "ptxx: the host cannot branch on a device value; write if_, while_ or select");
    static_assert(std::same_as<Host, bool>, "ptxx: a cast would bring a device value to the host; write convert<T>(x)");
    return {};
  }
};

// Names consecutive leaves of the kernel that is being traced. It is also the leaf node of expression trees.
class Handle : public DeviceObject {
 public:
  using value_type = Dynamic;
  static constexpr OperandType operand_type = plain_type_of<Dynamic>();
  static constexpr Form form = Form::value;
  static constexpr bool needs_guard = false;

  Handle() = default;

  /// The value's type.
  [[nodiscard]] Layout layout() const { return layout_; }
  /// Its bits, sign-extended, if it is a scalar that is known while tracing.
  [[nodiscard]] std::optional<u64> constant_bits() const;

  [[nodiscard]] Handle held() const { return *this; }
  [[nodiscard]] Handle evaluate() const { return *this; }
  // How many instructions had been traced when it was made.
  [[nodiscard]] u32 position() const;

 private:
  friend class Builder;
  Handle(Layout layout, u32 trace, u32 first) : layout_(layout), trace_(trace), first_(first) {}

  Layout layout_ = Scalar::boolean;
  u32 trace_ = 0;
  u32 first_ = 0;
};

struct Address;

// Free functions stay in this namespace, where argument-dependent lookup cannot prefer them to the user's own.
namespace plain {

u32 current_position(Location where = {});
// Gives the line to the instructions that operators have traced since the last line was known.
Handle noted(Handle value, Location where);

// Throws if anything has been changed since an expression was written, as it would now read too late.
void check_not_stale(u32 made_at, Location where);

Handle host_value(Layout layout, const void* bytes);
Handle zeroed(Layout layout);
Handle member_of(Handle aggregate, std::size_t index);
Handle member_at(Handle aggregate, u32 offset, Layout member);
Handle from_members(Layout layout, std::span<const Handle> members, Location where = {});
Handle tuple_from(std::span<const Handle> members);
// A pointer to global memory as a struct holds it.
Handle generic_address(const Address& address, Location where);
Handle is_not_null(const Address& address);

// The implicit conversion of a store or an initialisation.
Handle coerced(Handle value, Layout to, Location where);
Handle convert_to(Handle value, Layout to);
Handle reinterpret_as(Handle value, Layout to);
Handle truth_of(Handle value);
Handle logical_not(Handle value);
Handle operate(Operation operation, Handle a, Handle b);
Handle choose(Handle condition, Handle if_true, Handle if_false);
// `target op= value`, short of the store.
Handle updated(Operation operation, Handle target, Handle value, Location where);

// A variable is a handle whose leaves are assigned.
Handle declare_variable(Handle initial, Location where);
Handle read_variable(Handle variable);
// Gives the value as it was stored.
Handle write_variable(Handle variable, Handle value, Location where);
// Room for a `Var`, which lasts as long as the trace.
inline constexpr std::size_t variable_bytes = 32;
void* room_for_variable();

}  // namespace plain

using namespace plain;

// Marks a constructor that takes a handle of the right type as it is.
struct Adopt {};

// A line, and how much had been traced when C++ reached it.
struct Mark {
  Location where;
  u32 position = current_position(where);
};

}  // namespace ptxx::detail
