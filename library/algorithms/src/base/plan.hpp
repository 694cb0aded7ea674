// One call of a primitive. It checks, allocates and loads everything first, so a call that throws has changed nothing.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>

#include <list>
#include <tuple>

#include "base/binding.hpp"

namespace ptxx::algorithms {

// One launch of a plan. An empty grid, which is what it starts with, leaves it out.
class Step {
 public:
  Step(std::string_view name, const KernelOptions& options, Target target, std::pmr::memory_resource* memory)
      : name_(name),
        options_(options),
        bound_{target, {}, std::pmr::vector<LaunchArgument>(memory), std::pmr::vector<Operator>(memory)} {}

  Step& blocks(u64 count) {
    blocks_ = count;
    return *this;
  }
  // At most as many blocks as the device holds at once.
  Step& resident_blocks(u64 at_most) {
    only_resident_ = true;
    return blocks(at_most);
  }
  Step& shared_bytes(u32 bytes) {
    shared_bytes_ = bytes;
    return *this;
  }
  Step& cooperative() {
    cooperative_ = true;
    return *this;
  }

 private:
  friend class Plan;

  std::string_view name_;
  KernelOptions options_;
  Bound bound_;
  std::function<std::string(Target)> ptx_;
  LoadedKernel kernel_;
  // Instead of a kernel, a step may zero some memory.
  std::optional<AnySpan> to_clear_;
  u64 blocks_ = 0;
  u32 shared_bytes_ = 0;
  bool only_resident_ = false;
  bool cooperative_ = false;
};

class Plan {
 public:
  // `name` is the primitive's, for errors.
  Plan(OnStream stream, std::string_view name);

  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] const DeviceProperties& device() const { return stream_.device().properties(); }

  [[noreturn]] void fail(ErrorKind kind, std::string_view message) const;
  // Throws unless `a` has as many elements as `b`. The names are plural nouns.
  void require_same_length(const View& a, std::string_view a_name, const View& b, std::string_view b_name) const;
  void require_one_element(const View& view, std::string_view name) const;
  // Throws unless the view's integers can hold positions up to `highest`.
  void require_positions(const View& view, u64 highest) const;

  // Whether an output may be exactly the memory of an input, element for element.
  enum class InPlace : u8 { refused, allowed };
  // Throws unless all memory is on this device, alive and aligned to its elements, and the outputs overlap nothing.
  void require_usable(std::initializer_list<std::reference_wrapper<const View>> inputs,
                      std::initializer_list<std::reference_wrapper<const View>> outputs,
                      std::initializer_list<std::reference_wrapper<const Operator>> operators = {},
                      InPlace in_place = InPlace::refused) const;

  // Uninitialised memory that lasts as long as the plan's work.
  template <class T>
  [[nodiscard]] Span<T> scratch(u64 count) {
    return Span<T>{scratch(layout_of<T>(), count).memory};
  }
  [[nodiscard]] View scratch(Layout element, u64 count);
  // Nothing if the memory is not to be had.
  [[nodiscard]] std::optional<View> optional_scratch(Layout element, u64 count);

  // Adds a launch of a kernel that is written as a plain function; see `Binding` for its parameters. A function can
  // capture nothing, so its address and its bound parameters determine its text, and they are the cache's key.
  template <class... Parameters>
  Step& launch(std::string_view name, const KernelOptions& options, void (*body)(Parameters...),
               const typename BindingOf<Parameters>::Host&... values) {
    Step& step = add_step(name, options, reinterpret_cast<const void*>(body));
    (BindingOf<Parameters>::bind(step.bound_, values), ...);
    step.kernel_ = stream_.device().find_loaded(step.bound_.text.identity(), name);
    // Copying the values is a large part of a short call's cost.
    if (step.kernel_) { return step; }
    step.ptx_ = [this, &step, body, values...](Target target) {
      before_compiling(step);
      return trace_ptx(step.name_, step.options_, target, [&] {
        // Braces declare the parameters in order.
        const std::tuple<std::remove_cvref_t<Parameters>...> parameters{BindingOf<Parameters>::declare(values)...};
        std::apply(body, parameters);
      });
    };
    return step;
  }

  // Adds a step that zeroes memory.
  void clear(const AnySpan& memory);

  // How many of a step's blocks the whole device holds at once. This loads the kernel now, not in parallel with others.
  [[nodiscard]] u64 capacity(Step& step) const;

  // Compiles what is missing, in parallel, and then launches the steps in order.
  void run();

 private:
  Step& add_step(std::string_view name, const KernelOptions& options, const void* body);
  void before_compiling(const Step& step) const;
  void load_kernels();

  const Stream& stream_;
  Location where_;
  std::string_view name_;
  // Enough for the two steps of a short call, to which the heap would add a tenth.
  std::array<std::byte, 4096> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<Buffer<std::byte>> scratch_{&memory_};
  std::pmr::list<Step> steps_{&memory_};
};

}  // namespace ptxx::algorithms
