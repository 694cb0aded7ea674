// What a collective needs in order to be written once for a warp and for a block.
#pragma once

#include <ptxx/collectives/items.hpp>

namespace ptxx::collectives {

// This thread's number in its group.
Value<u32> rank_in(Group group);

Value<u32> threads_in(Group group);

// The most threads that such a group has. `user` names the collective, for the error if no block is declared.
u32 most_threads_in(Group group, std::string_view user);

void sync_group(Group group);

// A barrier that also says whether the condition holds in every thread.
Value<bool> sync_group_all(Group group, const Value<bool>& condition);

// Shared memory of this group's own, which it may use at once, in a loop too.
AnyPointer shared_by(Group group, Layout element, u32 count);

// A block gives its shared memory back. A warp keeps its own, since reuse would need a barrier of the whole block.
class GroupScope {
 public:
  explicit GroupScope(Group group) {
    if (group == Group::block) { scope_.emplace(); }
  }

 private:
  std::optional<SharedScope> scope_;
};

// Throws unless the lists are equally long. The words complete "`call` needs one `each`".
void require_one_each(const Items& items, const Items& others, std::string_view call, std::string_view each);

// Throws unless they all are integers. `what` is such as "the places of a gather".
void require_integers(const Items& items, std::string_view what);

}  // namespace ptxx::collectives
