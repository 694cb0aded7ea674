// Graphs in the driver's hands.
#include "code.hpp"

namespace ptxx::runtime::driver {
namespace {

class InstantiatedGraph : public Replay {
 public:
  InstantiatedGraph(Context context, ExecutableGraph graph) : context_(context), graph_(graph) {}
  InstantiatedGraph(const InstantiatedGraph&) = delete;
  InstantiatedGraph& operator=(const InstantiatedGraph&) = delete;
  ~InstantiatedGraph() override { dispose(context_, &Api::executable_destroy, graph_); }

  void launch(CUstream stream) override {
    // The driver's graph objects are not safe to share between threads.
    const std::scoped_lock lock{mutex_};
    const InContext driver{context_};
    driver->graph_launch(graph_, stream);
  }

 private:
  Context context_;
  ExecutableGraph graph_;
  std::mutex mutex_;
};

using GoneFlag = std::shared_ptr<std::atomic<bool>>;

// Runs on one of the driver's threads, which may not call the driver.
void note_graph_gone(void* flag) {
  const std::unique_ptr<GoneFlag> owned{static_cast<GoneFlag*>(flag)};
  **owned = true;
  ++graphs_destroyed();
}

}  // namespace

std::unique_ptr<Replay> finish_capture(Context context, CUstream stream) {
  const InContext driver{context};
  GraphTemplate graph = nullptr;
  driver->capture_end(stream, &graph);
  ExecutableGraph executable = nullptr;
  try {
    const Relaxed relaxed{context};
    relaxed->graph_instantiate(&executable, graph, 0);
  } catch (...) {
    dispose(context, &Api::graph_destroy, graph);
    throw;
  }
  dispose(context, &Api::graph_destroy, graph);
  return std::make_unique<InstantiatedGraph>(context, executable);
}

std::shared_ptr<const std::atomic<bool>> watch_captured_graph(Context context, CUstream stream) {
  const InContext driver{context};
  int capture_status = 0;
  GraphTemplate graph = nullptr;
  driver->capture_info(stream, &capture_status, nullptr, &graph, nullptr, nullptr, nullptr);
  if (capture_status != code::capture_active) {
    throw Error(ErrorKind::configuration, "the stream's capture has been spoiled by an earlier call; end it");
  }
  const auto flag = std::make_shared<std::atomic<bool>>(false);
  auto drivers_share = std::make_unique<GoneFlag>(flag);
  UserObject object = nullptr;
  driver->object_create(&object, drivers_share.get(), note_graph_gone, 1, code::object_no_sync);
  [[maybe_unused]] const GoneFlag* const freed_by_note_graph_gone = drivers_share.release();
  const int status = driver->graph_retain_object.status(graph, object, 1, code::object_move);
  if (status != code::success) { driver->object_release.status(object, 1); }
  driver->graph_retain_object.check(status);
  return flag;
}

}  // namespace ptxx::runtime::driver
