#include "races/clock.hpp"

#include <algorithm>

namespace ptxx::simulator {

/// A trie over the numbers of leaves. A node of height 0 is a `Leaf`, and any other is a `Branch`.
struct Clock::Node {
  u32 height = 0;
};

namespace {

using NodePointer = std::shared_ptr<const Clock::Node>;

constexpr u32 branch_bits = 3;
constexpr u32 branch_width = 1U << branch_bits;

struct Leaf : Clock::Node {
  std::array<u32, warp_size> times{};
};

struct Branch : Clock::Node {
  std::array<NodePointer, branch_width> children;
};

const Leaf& as_leaf(const Clock::Node& node) { return static_cast<const Leaf&>(node); }
const Branch& as_branch(const Clock::Node& node) { return static_cast<const Branch&>(node); }

u64 leaf_number(Channel channel, u32 agent) { return u64{agent / warp_size} * branch_width + static_cast<u8>(channel); }
u64 child_index(u64 leaf, u32 height) { return (leaf >> (branch_bits * (height - 1))) % branch_width; }
bool reaches(u32 height, u64 leaf) { return leaf >> (branch_bits * height) == 0; }

NodePointer lifted(NodePointer node, u32 height) {
  while (node->height < height) {
    Branch parent{{node->height + 1}, {node}};
    node = std::make_shared<Branch>(std::move(parent));
  }
  return node;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the trie, which is at most ten levels
NodePointer raised(const NodePointer& node, u32 height, u64 number, LaneMask agents, u32 time) {
  if (height == 0) {
    Leaf leaf = node ? as_leaf(*node) : Leaf{};
    for (const u32 agent : EachLane{agents}) { leaf.times[agent] = std::max(leaf.times[agent], time); }
    return node && leaf.times == as_leaf(*node).times ? node : std::make_shared<Leaf>(leaf);
  }
  const u64 index = child_index(number, height);
  NodePointer child = raised(node ? as_branch(*node).children[index] : nullptr, height - 1, number, agents, time);
  if (node && child == as_branch(*node).children[index]) { return node; }
  auto branch = std::make_shared<Branch>(node ? as_branch(*node) : Branch{{height}, {}});
  branch->children[index] = std::move(child);
  return branch;
}

// NOLINTNEXTLINE(misc-no-recursion): as above
NodePointer joined(const NodePointer& one, const NodePointer& other) {
  if (!one || !other || one == other) { return one ? one : other; }
  // Equal parts settle on the copy at the lower address, so that later joins need not look inside.
  const auto& [low, high] = std::minmax(one, other);
  if (low->height == 0) {
    Leaf leaf;
    std::ranges::transform(as_leaf(*low).times, as_leaf(*high).times, leaf.times.begin(),
                           [](u32 a, u32 b) { return std::max(a, b); });
    if (leaf.times == as_leaf(*low).times) { return low; }
    return leaf.times == as_leaf(*high).times ? high : std::make_shared<Leaf>(leaf);
  }
  Branch branch{{low->height}, {}};
  for (u32 index = 0; index < branch_width; ++index) {
    branch.children[index] = joined(as_branch(*low).children[index], as_branch(*high).children[index]);
  }
  if (branch.children == as_branch(*low).children) { return low; }
  return branch.children == as_branch(*high).children ? high : std::make_shared<Branch>(std::move(branch));
}

void join_into(NodePointer& root, const NodePointer& other) {
  if (!other || root == other) { return; }
  root = root ? joined(lifted(root, other->height), lifted(other, root->height)) : other;
}

u32 time_in(const Clock::Node* node, Channel channel, u32 agent) {
  const u64 number = leaf_number(channel, agent);
  if (node == nullptr || !reaches(node->height, number)) { return 0; }
  while (node != nullptr && node->height > 0) {
    node = as_branch(*node).children[child_index(number, node->height)].get();
  }
  return node != nullptr ? as_leaf(*node).times[agent % warp_size] : 0;
}

}  // namespace

u32 Clock::at(Channel channel, u32 agent, bool with_signalled) const {
  const u32 time = time_in(root_.get(), channel, agent);
  return with_signalled && signalled_ ? std::max(time, time_in(signalled_.get(), channel, agent)) : time;
}

void Clock::raise(Channel channel, u32 agent, u32 time) {
  raise(channel, agent - agent % warp_size, lane_bit(agent % warp_size), time);
}

void Clock::raise(Channel channel, u32 first, LaneMask agents, u32 time) {
  if (time == 0) { return; }
  const u64 number = leaf_number(channel, first);
  u32 height = root_ ? root_->height : 0;
  while (!reaches(height, number)) { ++height; }
  root_ = raised(root_ ? lifted(root_, height) : nullptr, height, number, agents, time);
}

void Clock::join(const Clock& other) {
  join_into(root_, other.root_);
  join_into(signalled_, other.signalled_);
}

Clock Clock::as_signal() const {
  Clock signal;
  signal.signalled_ = root_;
  join_into(signal.signalled_, signalled_);
  return signal;
}

}  // namespace ptxx::simulator
