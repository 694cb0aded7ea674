// Captured work.
#pragma once

#include <ptxx/runtime/handles.hpp>

#include <memory>

namespace ptxx {

/// What `Stream::capture` recorded, ready for `Stream::launch` on any stream of the device. It keeps the buffers,
/// scratch memory and modules that it uses. Copies share one graph.
class Graph {
 private:
  friend runtime::Access;

  Graph() = default;

  std::shared_ptr<runtime::GraphState> state_;
};

}  // namespace ptxx
