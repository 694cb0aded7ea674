// Ordered, asynchronous work on a device.
#pragma once

#include <ptxx/runtime/allocator.hpp>
#include <ptxx/runtime/device.hpp>
#include <ptxx/runtime/event.hpp>
#include <ptxx/runtime/graph.hpp>
#include <ptxx/runtime/workspace.hpp>

namespace ptxx {
namespace runtime {

/// The element type of a contiguous range on the host.
template <class Range>
using HostElement = typename decltype(std::span{std::declval<Range&>()})::value_type;

template <class Range, class T>
concept HostRangeOf = std::same_as<HostElement<Range>, std::remove_const_t<T>>;

}  // namespace runtime

/// A shared handle to a queue of work. Calls return before their work is done, unless they say that they wait.
/// Any number of threads may use one stream.
class Stream {
 public:
  /// A new stream, which does not synchronise with the default stream.
  explicit Stream(const Device& device);
  /// Uses somebody else's stream, which must outlive the borrow. Making and dropping a borrow never waits.
  [[nodiscard]] static Stream borrow(const Device& device, CUstream handle);
  /// A handle to the same stream whose buffers, and whose primitives' scratch, come from `allocator`. Under capture, or
  /// with a null allocator, they come from ptxx's pool.
  [[nodiscard]] Stream with_allocator(std::shared_ptr<Allocator> allocator) const;

  /// The device that the work runs on.
  [[nodiscard]] const Device& device() const noexcept { return *device_; }
  /// The driver's handle.
  [[nodiscard]] CUstream get() const noexcept;

  /// Uninitialised memory from the pool. Under capture it belongs to the graph as well.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return Buffer<T>{storage(count, sizeof(T))};
  }
  /// As `allocate`, but gives nothing where that would wait for memory or throw `out_of_memory`.
  template <class T>
  [[nodiscard]] std::optional<Buffer<T>> try_allocate(std::size_t count) const {
    std::optional<runtime::Storage> found = try_storage(count, sizeof(T));
    return found ? std::optional<Buffer<T>>{std::in_place, std::move(*found)} : std::nullopt;
  }
  /// Memory whose bytes are all zero.
  template <class T>
  [[nodiscard]] Buffer<T> zeros(std::size_t count) const {
    Buffer<T> buffer = allocate<T>(count);
    fill_bytes(buffer, 0);
    return buffer;
  }
  /// Sets every byte.
  void fill_bytes(const AnySpan& to, u8 value) const;

  /// A buffer with a copy of a contiguous range, which may be changed as soon as the call returns.
  template <class Range, class T = runtime::HostElement<const Range>>
  [[nodiscard]] Buffer<T> upload(const Range& from) const {
    Buffer<T> buffer = allocate<T>(std::span{from}.size());
    upload(from, buffer);
    return buffer;
  }
  /// Copies a contiguous range into device memory of the same length.
  template <class T, runtime::HostRangeOf<T> Range>
    requires(!std::is_const_v<T>)
  void upload(const Range& from, const Span<T>& to) const {
    upload_bytes(std::as_bytes(std::span{from}), to, sizeof(T));
  }

  /// Waits, and returns the elements.
  template <class T>
  [[nodiscard]] std::vector<std::remove_const_t<T>> download(const Span<T>& from) const {
    if constexpr (std::same_as<const T, const bool>) {
      const std::vector<u8> bytes = download(Span<u8>{AnySpan{from}});
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<std::remove_const_t<T>> host(from.size());
      download(from, host);
      return host;
    }
  }
  /// Waits, and fills a contiguous range of the same length.
  template <class T, runtime::HostRangeOf<T> Range>
  void download(const Span<T>& from, Range&& to) const {
    download_bytes(from, std::as_writable_bytes(std::span{to}), sizeof(T));
  }
  /// Waits, and returns the only element. For a `reply` nothing is copied on the device.
  template <class T>
  [[nodiscard]] std::remove_const_t<T> download_value(const Span<T>& from) const {
    std::array<std::byte, sizeof(T)> bytes{};
    download_bytes(from, bytes, sizeof(T));
    return __builtin_bit_cast(std::remove_const_t<T>, bytes);
  }
  /// The cheapest place for a kernel to put a small result that the host will download. It may be host memory, so use
  /// plain stores. Throws under capture, as that download would.
  template <class T>
  [[nodiscard]] Buffer<T> reply(std::size_t count = 1) const {
    return Buffer<T>{reply_storage(count, sizeof(T))};
  }

  /// Copies between device or pinned memory of the same length. The two must not overlap in part.
  template <class From, class To>
    requires std::same_as<std::remove_const_t<From>, To>
  void copy(const Span<From>& from, const Span<To>& to) const {
    copy_bytes(from, to, sizeof(To));
  }
  /// As `copy`, without types. Lengths in errors are in units of `element_bytes`.
  void copy_bytes(const AnySpan& from, const AnySpan& to, u64 element_bytes = 1) const;

  /// Launches a loaded kernel. A pointer parameter takes a `Buffer`, a `Span`, a pointer or `nullptr`.
  template <class Sig, class... Arguments>
    requires runtime::ArgumentsMatchSignature<Sig, Arguments...>
  void launch(KernelRef<Sig> kernel, const LaunchOptions& options, const Arguments&... arguments) const {
    launch_key(kernel.key_, options, runtime::Passing<Sig>::pass(arguments...));
  }
  /// Launches a kernel, which is loaded through the cache on first use.
  template <KernelSource Source, class... Arguments>
    requires runtime::ArgumentsMatchSignature<typename Source::signature, Arguments...>
  void launch(const Source& source, const LaunchOptions& options, const Arguments&... arguments) const {
    const auto ptx = [&](Target target) { return source.ptx(target); };
    launch_request({source.identity(), source.name(), ptx}, options,
                   runtime::Passing<typename Source::signature>::pass(arguments...));
  }
#ifdef __CUDACC__
  /// Launches a `__global__` function.
  template <class... Parameters, class... Arguments>
    requires runtime::ArgumentsMatchSignature<void(Parameters...), Arguments...>
  void launch(void (*entry)(Parameters...), const LaunchOptions& options, const Arguments&... arguments) const {
    launch(KernelRef<void(Parameters...)>{entry}, options, arguments...);
  }
#endif
  /// Launches with arguments whose types are known only at run time.
  void launch(const LoadedKernel& kernel, const LaunchOptions& options,
              std::span<const LaunchArgument> arguments) const;
  /// The same for a kernel that is loaded through the cache, such as an `AnyKernel`.
  template <KernelSource Source>
  void launch(const Source& source, const LaunchOptions& options, std::span<const LaunchArgument> arguments) const {
    const auto ptx = [&](Target target) { return source.ptx(target); };
    launch_request({source.identity(), source.name(), ptx}, options, arguments);
  }
  /// Replays a graph.
  void launch(const Graph& graph) const;

  /// Records the work that `calls()` gives this stream, without running it.
  template <std::invocable Calls>
  [[nodiscard]] Graph capture(Calls calls) const {
    return capture_calls(calls);
  }
  /// Whether ptxx or anybody else is capturing this stream.
  [[nodiscard]] bool is_capturing() const;
  /// Whether work given now may be repeated or undone on the device alone, as in a graph or a trial of `autotune`.
  [[nodiscard]] bool may_repeat() const;
  /// Whether this is the stream of `ptx_of` or `Device::prepare`, on which nothing ever runs.
  [[nodiscard]] bool is_recording() const;

  /// Marks the end of the work given so far.
  [[nodiscard]] Event record() const;
  /// Makes later work on this stream wait for an event. The host does not wait.
  void wait(const Event& event) const;
  /// Waits for all work, and throws the pending data error, if any.
  void synchronize() const;
  /// Throws the pending data error, if any. It waits only if a kernel that can record one has been launched.
  void check() const;

  /// Throws, naming `call`, if this stream cannot use the memory: it is on another device, or has been freed.
  void require_usable(const AnySpan& memory, std::string_view call) const;
  /// At least so many counters and words.
  [[nodiscard]] Workspace workspace(std::size_t counters, std::size_t words) const;
  /// Words for a kernel that can keep its own tag, which spares a graph the node that clears them. Under capture they
  /// are this launch's alone, and `tag` is 0: each block finds its tag in its counter, and must add 2 to that.
  [[nodiscard]] Workspace self_tagging_workspace(std::size_t blocks, std::size_t words) const;
  /// Bytes in the live buffers that this stream allocated.
  [[nodiscard]] u64 allocated_bytes() const noexcept;
  /// The most that `allocated_bytes` has been since `reset_peak_bytes`.
  [[nodiscard]] u64 peak_bytes() const noexcept;
  /// Starts `peak_bytes` again from `allocated_bytes`.
  void reset_peak_bytes() const noexcept;

 private:
  friend runtime::Access;

  explicit Stream(std::shared_ptr<runtime::StreamLease> lease) noexcept;

  [[nodiscard]] runtime::Storage storage(u64 count, u64 element_bytes) const;
  [[nodiscard]] std::optional<runtime::Storage> try_storage(u64 count, u64 element_bytes) const;
  [[nodiscard]] runtime::Storage reply_storage(u64 count, u64 element_bytes) const;
  void upload_bytes(std::span<const std::byte> from, const AnySpan& to, u64 element_bytes) const;
  void download_bytes(const AnySpan& from, std::span<std::byte> to, u64 element_bytes) const;
  void launch_key(runtime::KernelKey kernel, const LaunchOptions& options,
                  std::span<const LaunchArgument> arguments) const;
  void launch_request(const KernelRequest& request, const LaunchOptions& options,
                      std::span<const LaunchArgument> arguments) const;
  [[nodiscard]] Graph capture_calls(runtime::Callback<void()> calls) const;

  std::shared_ptr<runtime::StreamLease> lease_;
  const Device* device_;
  runtime::StreamState* state_;
};

}  // namespace ptxx
