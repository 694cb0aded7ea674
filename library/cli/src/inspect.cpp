#include "commands.hpp"
#include "names.hpp"
#include "ptx_file.hpp"

#include <ptxx/emit/text.hpp>
#include <ptxx/runtime.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace ptxx::cli {
namespace {

void show_row(std::string_view label, const std::string& value) { fmt::print("  {:<14}{}\n", label, value); }

std::string signature_of(const emit::Function& kernel) {
  std::vector<std::string> parameters;
  for (const emit::Variable& parameter : kernel.parameters) {
    const std::string extent = parameter.count ? fmt::format("[{}]", *parameter.count) : "";
    parameters.push_back(fmt::format("{}{} {}", emit::spelling(parameter.type), extent, parameter.name));
  }
  return fmt::format("{}({})", kernel.name, fmt::join(parameters, ", "));
}

void show_launch(const emit::Function& kernel) {
  std::vector<std::string> needs;
  for (const emit::Directive& directive : kernel.directives) {
    const std::string_view gap = directive.values.empty() ? "" : " ";
    needs.push_back(fmt::format(".{}{}{}", directive.name, gap, fmt::join(directive.values, " x ")));
  }
  if (kernel.needs.cooperative) { needs.emplace_back("cooperative"); }
  if (!kernel.needs.errors.empty()) { needs.emplace_back("the last parameter is the status pointer"); }
  show_row("launch", needs.empty() ? "any shape" : fmt::format("{}", fmt::join(needs, ", ")));
}

void show_memory(const emit::Function& kernel, KernelRef<> loaded, const Device& device) {
  show_row("memory",
           fmt::format("{} bytes shared, {} dynamic shared, {} local, {} constant",
                       attributes::shared_memory_size(loaded, device), kernel.needs.dynamic_shared_bytes,
                       attributes::local_memory_size(loaded, device), attributes::const_memory_size(loaded, device)));
}

// The opcode, with the spaces of memory that it names: "add", "ld.global", "cp.shared.global".
std::string kind_of(const emit::Instruction& instruction, const emit::Function& kernel) {
  const std::string mnemonic = emit::mnemonic(instruction, kernel);
  std::string kind = mnemonic.substr(0, mnemonic.find('.'));
  for (std::size_t dot = kind.size(); dot < mnemonic.size(); dot = mnemonic.find('.', dot + 1)) {
    for (const std::string_view space : {".global", ".shared", ".local", ".const", ".param"}) {
      if (mnemonic.compare(dot, space.size(), space) == 0) { kind += space; }
    }
  }
  return kind;
}

void show_instruction_mix(const emit::Function& kernel) {
  constexpr std::size_t kinds_in_a_row = 6;
  std::map<std::string, u64> counts;
  u64 total = 0;
  for (const emit::Instruction& instruction : kernel.body) {
    using enum emit::Opcode;
    if (instruction.opcode == label || instruction.opcode == comment || instruction.opcode == directive) { continue; }
    ++counts[kind_of(instruction, kernel)];
    ++total;
  }
  std::multimap<u64, std::string, std::greater<>> commonest_first;
  for (const auto& [kind, count] : counts) { commonest_first.emplace(count, kind); }

  show_row("instructions", std::to_string(total));
  std::vector<std::string> row;
  for (std::size_t left = commonest_first.size(); const auto& [count, kind] : commonest_first) {
    row.push_back(fmt::format("{} {}", count, kind));
    if (--left != 0 && row.size() < kinds_in_a_row) { continue; }
    show_row("", fmt::format("{}", fmt::join(row, ", ")));
    row.clear();
  }
}

u32 block_threads(const emit::Function& kernel, u32 otherwise) {
  const auto required = std::ranges::find(kernel.directives, "reqntid", &emit::Directive::name);
  if (required == kernel.directives.end()) { return otherwise; }
  u32 threads = 1;
  for (const u32 extent : required->values) { threads *= extent; }
  return threads;
}

void show_on_gpu(const emit::Function& kernel, KernelRef<> loaded, const Device& gpu, u32 wanted_threads) {
  const auto most_threads = static_cast<u32>(attributes::max_threads_per_block(loaded, gpu));
  const u32 threads = block_threads(kernel, std::min(wanted_threads, most_threads));
  const auto blocks = static_cast<u32>(loaded.resident_blocks(gpu, threads));
  const DeviceProperties& limits = gpu.properties();
  const u32 warps = (threads + limits.warp_size - 1) / limits.warp_size * blocks;
  const u32 most_warps = limits.threads_per_multiprocessor / limits.warp_size;
  show_row("registers", fmt::format("{} a thread, and {} bytes of local memory with spills",
                                    attributes::num_regs(loaded, gpu), attributes::local_memory_size(loaded, gpu)));
  show_row("occupancy", fmt::format("{}%: {} of {} warps, in blocks of {} threads", 100 * warps / most_warps, warps,
                                    most_warps, threads));
}

std::optional<Device> chosen_gpu() {
  // Otherwise `open` would announce a simulator that is not going to be used.
  if (Device::count() == 0 && std::getenv("PTXX_DEVICE") == nullptr) { return std::nullopt; }
  const Device device = Device::open();
  return device.is_simulator() ? std::nullopt : std::optional{device};
}

struct OnGpu {
  Device device;
  Module module;
};

// PTX for another architecture is still worth describing, so a GPU's refusal is only reported.
std::optional<OnGpu> compile_on_gpu(const std::string& text) {
  const std::optional<Device> gpu = chosen_gpu();
  if (!gpu) {
    fmt::print("Registers and occupancy need a GPU\n");
    return std::nullopt;
  }
  try {
    OnGpu compiled{*gpu, gpu->load_ptx(text)};
    fmt::print("Registers and occupancy are for {}\n", gpu->name());
    return compiled;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::compile) { throw; }
    fmt::print("Registers and occupancy are unknown, since {} refuses it: {}\n", gpu->name(), error.what());
    return std::nullopt;
  }
}

void describe(const std::string& text, const InspectOptions& options) {
  emit::Module module = emit::parse(text);
  std::vector<emit::Function> kernels = std::move(module.functions);
  std::erase_if(kernels, [](const emit::Function& function) { return !function.is_kernel || !function.is_defined; });
  const std::size_t count = kernels.size();
  if (options.kernel) { kernels = {find_named(kernels, "kernel", *options.kernel)}; }

  // A recording works out the sizes of memory from the text, even of instructions that the simulator lacks.
  static_cast<void>(ptx_of(module.target, [&](const Stream& recording) {
    const Module recorded = recording.device().load_ptx(text);
    fmt::print("PTX {}.{} for {}, with {} kernel{}\n", module.version.major, module.version.minor, module.target.name(),
               count, count == 1 ? "" : "s");
    const std::optional<OnGpu> gpu = compile_on_gpu(text);
    for (const emit::Function& kernel : kernels) {
      fmt::print("\n{}\n", signature_of(kernel));
      show_launch(kernel);
      show_memory(kernel, recorded.kernel(kernel.name), recording.device());
      if (gpu) { show_on_gpu(kernel, gpu->module.kernel(kernel.name), gpu->device, options.block); }
      show_instruction_mix(kernel);
    }
  }));
}

}  // namespace

void inspect(const InspectOptions& options) try {
  describe(read_ptx(options.path), options);
} catch (const UsageError&) { throw; } catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("{}: {}", options.path == "-" ? "standard input" : options.path, error.what()));
}

}  // namespace ptxx::cli
