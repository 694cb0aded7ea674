// What accesses and exits must tell a cluster.
#pragma once

#include "execute/findings.hpp"

namespace ptxx::simulator {

/// Reports an access to the shared memory of another block that has exited, or may not have started.
void require_running(const Context& context, u32 lane, const Block& owner);
/// Notes an access by another block or by a copy, which the owner must outlive.
void note_visit(const Context& context, Block& owner, Record record, LaneMask lanes);
/// The running lanes have just exited, and so count as arrived.
void leave_cluster(const Context& context);

}  // namespace ptxx::simulator
