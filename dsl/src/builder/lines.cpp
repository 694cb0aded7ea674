// Which builder is current, which C++ line its instructions belong to, and the errors that name that line.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "builder/builder.hpp"

namespace ptxx {
namespace detail {
namespace {

[[noreturn]] void throw_at(std::string_view message, Location where) {
  throw Error(ErrorKind::trace,
              where.line == 0 ? std::string{message} : fmt::format("{}: {}", describe(where), message));
}

// Zero stands for a value that names nothing.
u32 next_trace() {
  static std::atomic<u32> traces{0};
  const u32 trace = ++traces;
  return trace != 0 ? trace : ++traces;
}

}  // namespace

std::string describe(Location where) {
  const std::string_view path = where.file;
  return fmt::format("{}:{}", path.substr(path.find_last_of('/') + 1), where.line);
}

Builder::Builder(emit::Module& shared_module, std::string_view name, const KernelOptions& kernel_options,
                 Location where)
    : options(kernel_options), module(shared_module), outer_(current_), trace_(next_trace()), line_(where) {
  if (!name.empty()) { function.name = name; }
  current_ = this;
}

Builder::Builder(Builder& caller, std::string_view name, Location where)
    : Builder(caller.module, name, caller.options, where) {
  kernel_ = caller.kernel_;
  function.is_kernel = false;
  function.linkage = emit::Linkage::internal;
}

Builder::~Builder() { current_ = outer_; }

void Builder::refuse_outside_kernel(Location where) {
  throw_trace_error("device code was run outside any kernel; call it from the lambda given to kernel()", where);
}

void Builder::refuse_size(std::size_t limit, std::string_view things) const {
  refuse(fmt::format("a kernel may have {} {}; loop on the device, with range", limit, things));
}

void Builder::require_kernel(std::string_view what) const {
  if (!function.is_kernel) {
    refuse(fmt::format(
        "a device_function cannot declare {}; do that in the kernel and pass it, or let the function inline", what));
  }
}

void Builder::note(Location where) {
  if (where.line == 0) { return; }
  if (attributions_ == 0) {
    line_ = where;
    stamp();
  }
  if (!waiting_message_.empty()) { throw_at(waiting_message_, waiting_line_.line != 0 ? waiting_line_ : line_); }
}

void Builder::begin_attribution(Location where) {
  note(where);
  if (attributions_ != 0 || where.line != 0) { ++attributions_; }
}

void Builder::end_attribution() {
  if (attributions_ == 0) { return; }
  if (--attributions_ == 0) { stamp(); }
}

void Builder::stamp() {
  if (!options.line_info || stamped_ == position()) { return; }
  const auto file = static_cast<u16>(file_number(line_.file));
  for (Step& step : code.steps.part(stamped_, position() - stamped_)) {
    step.file = file;
    step.line = line_.line;
  }
  stamped_ = position();
}

u32 Builder::file_number(const char* file) {
  if (file != last_file_) {
    const auto found = std::ranges::find(module.files, std::string_view{file});
    last_file_number_ = static_cast<u32>(found - module.files.begin()) + 1;
    if (found == module.files.end()) { module.files.emplace_back(file); }
    last_file_ = file;
  }
  return last_file_number_;
}

void Builder::refuse(std::string_view message) const {
  if (waiting_line_.line != 0) { throw_at(waiting_message_, waiting_line_); }
  const std::string_view first = waiting_message_.empty() ? message : waiting_message_;
  throw_at(fmt::format("{}{}", first, attributions_ != 0 ? "" : " (in this statement or a later one)"), line_);
}

void Builder::refuse_soon(std::string message) {
  if (attributions_ != 0) { refuse(message); }
  if (waiting_message_.empty()) { waiting_message_ = std::move(message); }
}

void Builder::refuse_later(Location where, std::string_view message) {
  if (!waiting_message_.empty()) { return; }
  waiting_message_ = message;
  waiting_line_ = where;
}

}  // namespace detail

AtLine::AtLine(Location where) { detail::Builder::current(where).begin_attribution(where); }

AtLine::~AtLine() { detail::Builder::current().end_attribution(); }

void throw_trace_error(std::string_view message, Location where) {
  const detail::Builder* builder = detail::Builder::current_if_any();
  if (builder != nullptr && builder->is_attributed()) { builder->refuse(message); }
  detail::throw_at(message, where);
}

}  // namespace ptxx
