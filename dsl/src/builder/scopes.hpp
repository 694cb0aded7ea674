// The device constructs that have been opened while tracing, and so which values may still be used.
#pragma once

#include <ptxx/dsl/location.hpp>

#include <vector>

namespace ptxx::detail {

class Scopes {
 public:
  static constexpr u32 root = 0;
  static constexpr u32 max_nesting = 1000;

  struct Record {
    const char* construct = "kernel";
    Location where;
    u32 parent = root;
    u32 nesting = 0;
    u32 indentation = 0;
    enum class State : u8 { open, closed, merged } state = State::open;
  };

  [[nodiscard]] u32 current() const { return current_; }
  [[nodiscard]] const Record& innermost() const { return current_ == root ? root_ : records_[current_ - 1]; }

  void open(const char* construct, Location where, bool indented) {
    const Record outer = innermost();
    records_.push_back({construct, where, current_, outer.nesting + 1, outer.indentation + (indented ? 1 : 0)});
    current_ = static_cast<u32>(records_.size());
  }

  // What was made in a scope that always runs to its end stays usable, as part of the enclosing one.
  void close(bool always_ran = false) {
    // An error between closing one scope and opening the next leaves a destructor with nothing to close.
    if (current_ == root) { return; }
    Record& record = records_[current_ - 1];
    record.state = always_ran ? Record::State::merged : Record::State::closed;
    current_ = record.parent;
  }

  [[nodiscard]] bool is_open(u32 scope) const {
    return scope == root || records_[scope - 1].state == Record::State::open;
  }

  // The construct that has ended since something was made in `scope`, or null if that is still usable.
  [[nodiscard]] const Record* ended(u32 scope) const {
    while (scope != root && records_[scope - 1].state == Record::State::merged) { scope = records_[scope - 1].parent; }
    return scope != root && records_[scope - 1].state == Record::State::closed ? &records_[scope - 1] : nullptr;
  }

 private:
  Record root_;
  std::vector<Record> records_;
  u32 current_ = root;
};

}  // namespace ptxx::detail
