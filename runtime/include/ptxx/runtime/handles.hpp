// The driver's handle types, declared as cuda.h declares them, and the names of the runtime's private state.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): the driver's own names
using CUkernel = struct CUkern_st*;
using CUstream = struct CUstream_st*;
// NOLINTEND(readability-identifier-naming)

namespace ptxx {

class Device;
class Module;
class Stream;

namespace runtime {

class DeviceState;
class StreamState;
struct EventState;
struct GraphState;
struct Kernel;
struct ModuleState;
struct Slot;
struct StreamLease;

/// Opens the public handles to the runtime's own sources.
struct Access;

}  // namespace runtime
}  // namespace ptxx
