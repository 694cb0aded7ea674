// A device that runs nothing, for seeing which modules some calls would load.
#include "host/host_backend.hpp"

#include <algorithm>

namespace ptxx::runtime {
namespace {

// Spans are compared and checked for alignment, so even imaginary memory needs sensible addresses.
u64 imaginary_memory(u64 bytes) {
  constexpr u64 alignment = 512;
  static std::atomic<u64> used = 0;
  constexpr u64 region = u64{1} << 63;
  return region | used.fetch_add((bytes / alignment + 1) * alignment) % (region / 2);
}

class RecordedProgram : public HostProgram {
 public:
  using HostProgram::HostProgram;

 private:
  u64 address_of_global(const std::string& /*name*/, u64 bytes) override { return imaginary_memory(bytes); }
};

class Recorder : public HostBackend {
 public:
  using HostBackend::HostBackend;

  u64 allocate(CUstream /*stream*/, u64 bytes) override { return imaginary_memory(bytes); }
  void release(CUstream /*stream*/, u64 /*address*/, u64 /*bytes*/) noexcept override {}
  u64 free_memory() override { return limits().memory; }

  void upload(CUstream /*stream*/, std::span<const std::byte> /*from*/, u64 /*to*/) override {}
  void download(CUstream /*stream*/, u64 /*from*/, std::span<std::byte> to) override {
    std::ranges::fill(to, std::byte{});
  }
  void copy(CUstream /*stream*/, u64 /*from*/, u64 /*to*/, u64 /*bytes*/) override {}
  void fill(CUstream /*stream*/, u64 /*to*/, u8 /*value*/, u64 /*bytes*/) override {}

  std::unique_ptr<Program> load(const std::string& /*text*/, const emit::Module* parsed) override {
    return std::make_unique<RecordedProgram>(*parsed, limits());
  }
  void launch(CUstream /*stream*/, const Kernel& /*kernel*/, const Launch& /*launch*/) override {}
};

}  // namespace

std::unique_ptr<Backend> open_recorder(const DeviceProperties& properties) {
  return std::make_unique<Recorder>(properties);
}

}  // namespace ptxx::runtime
