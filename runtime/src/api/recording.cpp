// Running calls on a stream that only notes which modules they load.
#include "api/access.hpp"

namespace ptxx {
namespace runtime {
namespace {

std::vector<RecordedModule> record_calls(const DeviceProperties& properties, Callback<void(Stream&)> calls) {
  const auto recorder = std::make_shared<DeviceState>(open_recorder(properties), true);
  Stream stream{Access::device(recorder)};
  calls(stream);
  return recorder->cache().recorded();
}

}  // namespace

std::vector<std::string> record_modules(Target target, Callback<void(Stream&)> calls) {
  std::vector<std::string> texts;
  for (RecordedModule& module : record_calls(typical_gpu(target), calls)) { texts.push_back(std::move(module.ptx)); }
  return texts;
}

}  // namespace runtime

void Device::prepare_calls(runtime::Callback<void(Stream&)> calls) const {
  const std::vector<runtime::RecordedModule> modules = runtime::record_calls(*properties_, calls);
  std::vector<std::function<std::string(Target)>> texts;
  texts.reserve(modules.size());
  std::vector<KernelRequest> requests;
  for (const runtime::RecordedModule& module : modules) {
    texts.emplace_back([&module](Target /*the recorder's*/) { return module.ptx; });
    requests.push_back({module.identity, module.kernel_name, texts.back()});
  }
  std::vector<LoadedKernel> kernels(requests.size());
  load(requests, kernels);
}

}  // namespace ptxx
