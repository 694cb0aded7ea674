// The simulator as a device.
#include "host/host_backend.hpp"

#include <ptxx/emit/text.hpp>
#include <ptxx/simulator/machine.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::runtime {
namespace {

// Few resident blocks and a small L2 bring the paths for large inputs within reach of small ones.
constexpr u32 simulated_blocks_per_multiprocessor = 2;
constexpr u64 simulated_l2_bytes_per_multiprocessor = 64 << 10;
constexpr u32 most_simulated_multiprocessors = 1024;

/// The machine takes one call at a time.
struct SharedMachine {
  explicit SharedMachine(const simulator::Settings& settings) : machine(settings) {}

  template <class Action>
  auto with(const Action& action) {
    const std::scoped_lock lock{mutex};
    return action(machine);
  }

  std::mutex mutex;
  simulator::Machine machine;
};

class SimulatedProgram : public HostProgram {
 public:
  SimulatedProgram(SharedMachine& machine, const emit::Module& module, const DeviceProperties& device)
      : HostProgram(module, device),
        machine_(&machine),
        code_(machine.with([&](simulator::Machine& it) { return it.load(module); })) {}
  SimulatedProgram(const SimulatedProgram&) = delete;
  SimulatedProgram& operator=(const SimulatedProgram&) = delete;
  ~SimulatedProgram() override {
    machine_->with([&](simulator::Machine& /*locked*/) { code_.reset(); });
  }

  [[nodiscard]] const simulator::Program& code() const { return *code_; }

 private:
  u64 address_of_global(const std::string& name, u64 /*bytes*/) override {
    return machine_->with([&](simulator::Machine& it) { return it.address_of(*code_, name); });
  }

  SharedMachine* machine_;
  std::shared_ptr<simulator::Program> code_;
};

std::vector<std::vector<std::byte>> copy_arguments(const Kernel& kernel, const Launch& launch) {
  std::vector<std::vector<std::byte>> copies;
  for (const void* const argument : launch.arguments) {
    const bool is_status = copies.size() == kernel.parameters.size();
    const auto* const bytes = static_cast<const std::byte*>(argument);
    copies.emplace_back(bytes, bytes + (is_status ? sizeof(u64) : kernel.parameters[copies.size()].bytes));
  }
  return copies;
}

class SimulatedDevice : public HostBackend {
 public:
  SimulatedDevice(const DeviceProperties& device, const simulator::Settings& settings,
                  std::string (*edit_ptx)(std::string))
      : HostBackend(device), machine_(settings), profiles_(settings.profile), edit_ptx_(edit_ptx) {}

  u64 allocate(CUstream /*stream*/, u64 bytes) override {
    try {
      const u64 address = machine_.with([&](simulator::Machine& it) { return it.allocate(bytes); });
      used_ += bytes;
      return address;
    } catch (const Error& /*the host has too little*/) { return 0; }
  }
  void release(CUstream /*stream*/, u64 address, u64 bytes) noexcept override {
    machine_.with([&](simulator::Machine& it) { it.release(address); });
    used_ -= bytes;
  }
  u64 allocate_pinned(u64 bytes) override {
    const u64 address = HostBackend::allocate_pinned(bytes);
    if (address != 0) {
      machine_.with([&](simulator::Machine& it) { it.map_host({host_pointer(address), bytes}); });
    }
    return address;
  }
  void release_pinned(u64 address, u64 bytes) noexcept override {
    machine_.with([&](simulator::Machine& it) { it.release(address); });
    HostBackend::release_pinned(address, bytes);
  }
  u64 free_memory() override { return limits().memory - std::min(limits().memory, used_.load()); }
  bool holds(u64 address) override {
    return machine_.with([&](simulator::Machine& it) { return it.owns(address, 1); });
  }

  void upload(CUstream /*stream*/, std::span<const std::byte> from, u64 to) override {
    machine_.with([&](simulator::Machine& it) { it.write(to, from); });
  }
  void download(CUstream /*stream*/, u64 from, std::span<std::byte> to) override {
    machine_.with([&](simulator::Machine& it) { it.read(from, to); });
  }
  void copy(CUstream stream, u64 from, u64 to, u64 bytes) override {
    run(stream, [=](simulator::Machine& it) { it.copy(from, to, bytes); });
  }
  void fill(CUstream stream, u64 to, u8 value, u64 bytes) override {
    run(stream, [=](simulator::Machine& it) { it.fill(to, value, bytes); });
  }

  void synchronize(CUstream /*stream*/) override { synchronize_all(); }
  void synchronize(CUevent /*event*/) override { synchronize_all(); }
  void synchronize_all() override {
    machine_.with([](simulator::Machine& it) { it.drain(); });
  }

  std::unique_ptr<Program> load(const std::string& text, const emit::Module* parsed) override {
    if (edit_ptx_ != nullptr) {
      return std::make_unique<SimulatedProgram>(machine_, emit::parse(edit_ptx_(text)), limits());
    }
    return std::make_unique<SimulatedProgram>(machine_, *parsed, limits());
  }
  // A capture keeps the kernel for as long as its work.
  void launch(CUstream stream, const Kernel& kernel, const Launch& launch) override {
    const Dimensions cluster = launch.cluster.value_or(Dimensions{});
    const simulator::Shape shape{{launch.grid.x, launch.grid.y, launch.grid.z},
                                 {launch.block.x, launch.block.y, launch.block.z},
                                 launch.shared_bytes,
                                 launch.cooperative,
                                 {cluster.x, cluster.y, cluster.z},
                                 address_of(stream)};
    run(stream, [&kernel, shape, arguments = copy_arguments(kernel, launch)](simulator::Machine& it) {
      std::vector<const void*> pointers(arguments.size());
      std::ranges::transform(arguments, pointers.begin(), [](const auto& bytes) { return bytes.data(); });
      it.launch(dynamic_cast<const SimulatedProgram&>(*kernel.program).code(), kernel.name, shape, pointers);
    });
  }
  std::optional<Profile> last_profile() override {
    if (!profiles_) { return std::nullopt; }
    return machine_.with([](simulator::Machine& it) { return it.last_profile(); });
  }

 private:
  template <class Work>
  void run(CUstream stream, Work work) {
    submit(stream, [this, kept = std::move(work)] { machine_.with(kept); });
  }

  SharedMachine machine_;
  bool profiles_;
  std::string (*edit_ptx_)(std::string);
  std::atomic<u64> used_ = 0;
};

}  // namespace

std::unique_ptr<Backend> open_simulator(const SimulatorOptions& options, u64 seed) {
  if (options.multiprocessors == 0 || options.multiprocessors > most_simulated_multiprocessors) {
    throw Error(ErrorKind::configuration, fmt::format("Device::simulator: {} multiprocessors; ask for 1 to {}",
                                                      options.multiprocessors, most_simulated_multiprocessors));
  }
  DeviceProperties device = typical_gpu(options.target);
  device.name = "ptxx simulator";
  device.multiprocessors = options.multiprocessors;
  device.memory = options.memory;
  device.l2_bytes = options.multiprocessors * simulated_l2_bytes_per_multiprocessor;
  device.blocks_per_multiprocessor = simulated_blocks_per_multiprocessor;
  const u32 resident_blocks = device.multiprocessors * device.blocks_per_multiprocessor;
  return std::make_unique<SimulatedDevice>(
      device,
      simulator::Settings{
          .seed = seed, .checks = options.checks, .resident_blocks = resident_blocks, .profile = options.profile},
      options.edit_ptx);
}

}  // namespace ptxx::runtime
