// The ptxx command: its arguments and its exit status.
#include "commands.hpp"
#include "names.hpp"

#include <ptxx/runtime/device.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

namespace ptxx::cli {
namespace {

enum Status : int { success, failure, wrong_usage };

constexpr u64 largest_size = u64{1} << 36;

void add_dump(CLI::App& app, DumpOptions& options) {
  CLI::App* const command = app.add_subcommand("dump", "Print the PTX of primitives; this needs no GPU");
  CLI::Option* const names = command->add_option("primitive", options.primitives, "Names from 'ptxx list'");
  const CLI::Option* const all =
      command->add_flag("--all")->description("Every primitive that takes the type")->excludes(names);
  command->add_option("--type", options.type, "The elements: i8 to u64, f16, bf16, f32 or f64 [u32; u8 for codecs]");
  command->add_option("--target", options.target, "The architecture, from sm_75")->capture_default_str();
  command->add_option("--size", options.size, "How many elements, which chooses the strategy")
      ->check(CLI::Range(u64{1}, largest_size).description(""))
      ->capture_default_str();
  command->add_option("-o,--output", options.folder, "Write each primitive to FOLDER/NAME.ptx")->type_name("FOLDER");
  command->callback([&options, all] {
    if (options.primitives.empty() && all->empty()) { throw UsageError("name a primitive from 'ptxx list', or --all"); }
    if (options.folder == "") { throw UsageError("--output needs the name of a folder"); }
    dump(options);
  });
}

void add_inspect(CLI::App& app, InspectOptions& options) {
  CLI::App* const command = app.add_subcommand(
      "inspect", "Show each kernel's signature, memory and instructions, and on a GPU its registers and occupancy");
  command->add_option("file", options.path, "Anybody's PTX, or - for standard input")->required();
  command->add_option("--kernel", options.kernel, "Show only this kernel");
  command->add_option("--block", options.block, "Threads in a block, for a kernel that leaves it open")
      ->check(CLI::Range(1U, DeviceProperties{}.threads_per_block).description(""))
      ->capture_default_str();
  command->callback([&options] { inspect(options); });
}

// An unknown word is the likely cause of whatever else CLI11 has found wrong.
void refuse_unknown_words(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& command = chosen.empty() ? app : *chosen.front();
  for (const std::string& word : app.remaining(true)) {
    std::vector<std::string> known;
    if (word.starts_with('-') && word != "--") {
      for (const CLI::Option* const option : command.get_options()) {
        if (option->nonpositional()) { known.push_back(option->get_name()); }
      }
      refuse_name("option", word.substr(0, word.find('=')), known);
    }
    if (chosen.empty()) {
      for (const CLI::App* const other : app.get_subcommands({})) { known.push_back(other->get_name()); }
      refuse_name("command", word, known);
    }
  }
}

void run(int count, char** arguments) {
  CLI::App app{"Shows ptxx's devices, the PTX of its primitives, and what a PTX file holds.", "ptxx"};
  app.set_version_flag("--version", "ptxx " + version().text());
  app.footer("The exit status is 0 on success, 1 if a file or a device fails, and 2 for a wrong command line.");
  app.require_subcommand(1);
  DumpOptions dump_options;
  InspectOptions inspect_options;
  app.add_subcommand("devices", "List the GPUs and the simulator")->callback(show_devices);
  app.add_subcommand("list", "List the primitives")->callback(list_primitives);
  add_dump(app, dump_options);
  add_inspect(app, inspect_options);
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) { app.exit(request); } catch (const CLI::ParseError& error) {
    if (count == 1) { throw UsageError("name a command\n\n" + app.help()); }
    refuse_unknown_words(app);
    throw UsageError(fmt::format("{}; see --help", error.what()));
  }
  // Output that is buffered by lines has failed already, and leaves nothing to flush.
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

}  // namespace
}  // namespace ptxx::cli

int main(int count, char** arguments) try {
  ptxx::cli::run(count, arguments);
  return ptxx::cli::success;
} catch (const std::exception& error) {
  using namespace ptxx::cli;
  std::cerr << "ptxx: " << error.what() << '\n';
  return dynamic_cast<const UsageError*>(&error) != nullptr ? wrong_usage : failure;
}
