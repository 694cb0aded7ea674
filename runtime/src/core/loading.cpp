// From text to a loaded module.
#include "core/device_state.hpp"

#include <ptxx/emit/outline.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace ptxx::runtime {
namespace {

// The driver reads a C string of ASCII, so what editors and C arrays add has to go first.
std::string clean_text(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) { text.remove_prefix(byte_order_mark.size()); }
  while (text.ends_with('\0')) { text.remove_suffix(1); }
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    throw Error(ErrorKind::compile,
                fmt::format("load_ptx: byte {} is NUL; PTX is ASCII text, not UTF-16, a cubin or a fatbin", at));
  }
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t end = text.find('\r'); end != std::string_view::npos; end = text.find('\r')) {
    (clean += text.substr(0, end)) += '\n';
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  clean += text;
  return clean;
}

// Other bytes may stand in comments and file names, but the driver refuses them even there.
void mask_all_but_ascii(std::string& text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter > 0x7f; }, '?');
}

std::string dump_name(const LoadedModule& module, const std::string& text) {
  constexpr std::size_t longest_stem = 80;
  std::string stem = module.kernels.empty() ? "module" : module.kernels.front()->name.substr(0, longest_stem);
  std::ranges::replace_if(stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return fmt::format("{}-{:016x}.ptx", stem, std::hash<std::string>{}(text));
}

void dump_if_asked(const LoadedModule& module, const std::string& text) {
  const char* const folder = std::getenv("PTXX_DUMP");
  if (folder == nullptr || *folder == '\0') { return; }
  const std::filesystem::path path = std::filesystem::path{folder} / dump_name(module, text);
  // Renamed into place, because other threads and processes may be writing the same module.
  const std::string partial = fmt::format("{}.{}", path.string(), gettid());
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (!failure && !(std::ofstream{partial} << text << std::flush)) { failure.assign(errno, std::generic_category()); }
  if (!failure) { std::filesystem::rename(partial, path, failure); }
  if (failure) {
    throw Error(ErrorKind::configuration, fmt::format("PTXX_DUMP: cannot write {} ({}); name a writable folder",
                                                      path.string(), failure.message()));
  }
}

// The driver knows more PTX than ptxx does, and has the last word, unless what a launch needs would be lost.
std::optional<emit::Module> parse_for(const DeviceState& device, const std::string& text) {
  try {
    // Parsing instructions takes twice as long as tracing them, and only the simulator needs them.
    return device.is_gpu() ? emit::parse_outline(text) : emit::parse(text);
  } catch (const Error&) {
    if (!device.is_gpu() || text.find("// ptxx:") != std::string::npos) { throw; }
    return std::nullopt;
  }
}

std::unique_ptr<Program> compile_with_room(DeviceState& device, const std::string& text, const emit::Module* parsed) {
  try {
    return device.backend().load(text, parsed);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) { throw; }
  }
  // Code does not come from the pool, which may be holding the memory that it needs.
  device.reclaim();
  return device.backend().load(text, parsed);
}

std::shared_ptr<Program> retiring(DeviceState& device, std::shared_ptr<Program> program) {
  Program* const pointer = program.get();
  return {pointer, [&device, owned = std::move(program)](Program* /*same*/) mutable {
            succeeds([&] { device.retire([last = std::move(owned)] {}); });
          }};
}

}  // namespace

LoadedModule load_module(DeviceState& device, std::string_view text) {
  std::string clean = clean_text(text);
  const std::optional<emit::Module> parsed = parse_for(device, clean);
  std::unordered_map<std::string_view, const emit::Function*> functions;
  if (parsed) {
    mask_all_but_ascii(clean);
    for (const emit::Function& function : parsed->functions) {
      if (function.is_defined) { functions[function.name] = &function; }
    }
  }
  LoadedModule module{retiring(device, compile_with_room(device, clean, parsed ? &*parsed : nullptr))};
  for (const NativeKernel& native : module.program->kernels(!parsed)) {
    const auto function = functions.find(native.name);
    module.kernels.push_back(std::make_shared<Kernel>(device, module.program, native,
                                                      function == functions.end() ? nullptr : function->second));
    device.errors().learn(module.kernels.back()->needs.errors);
  }
  std::ranges::sort(module.kernels, {}, &Kernel::name);
  dump_if_asked(module, clean);
  return module;
}

const SharedKernel& LoadedModule::kernel(std::string_view name, std::string_view call) const {
  const auto found = std::ranges::find(kernels, name, &Kernel::name);
  if (found != kernels.end()) { return *found; }
  std::string names;
  for (const SharedKernel& known : kernels) { names += (names.empty() ? "" : ", ") + known->name; }
  throw Error(ErrorKind::configuration,
              fmt::format("{}: the module has no kernel '{}'; it has {}", call, name, names.empty() ? "none" : names));
}

void ModuleState::unload() noexcept {
  const std::scoped_lock lock{mutex};
  if (!loaded) { return; }
  for (const SharedKernel& kernel : loaded->kernels) { references::withdraw(*kernel); }
  for (const auto& [name, memory] : globals) { close_slot(memory.owner()); }
  globals.clear();
  loaded.reset();
}

}  // namespace ptxx::runtime
