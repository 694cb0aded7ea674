// CUDA C++ compiled while the program runs, by NVRTC's quickest route: straight to machine code.
#pragma once

#include <ptxx/runtime.hpp>

#include <cuda.h>
#include <nvrtc.h>

namespace ptxx::bench {

/// The source's kernel `entry`, which stays loaded.
inline KernelRef<> nvrtc_kernel(const Device& device, const std::string& source) {
  const auto require = [](auto status, const char* step) {
    if (static_cast<int>(status) != 0) throw std::runtime_error(std::string{step} + " failed");
  };
  const std::string target = "-arch=" + std::string{device.compute_capability().name()};
  // Like ptxx, it must round a product before adding it, or the results would differ.
  const std::array options{target.c_str(), "-fmad=false"};
  nvrtcProgram program = nullptr;
  require(nvrtcCreateProgram(&program, source.c_str(), "entry.cu", 0, nullptr, nullptr), "nvrtcCreateProgram");
  require(nvrtcCompileProgram(program, options.size(), options.data()), "nvrtcCompileProgram");
  std::size_t bytes = 0;
  require(nvrtcGetCUBINSize(program, &bytes), "nvrtcGetCUBINSize");
  std::vector<char> cubin(bytes);
  require(nvrtcGetCUBIN(program, cubin.data()), "nvrtcGetCUBIN");
  nvrtcDestroyProgram(&program);

  CUlibrary library = nullptr;
  CUkernel entry = nullptr;
  require(cuLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0), "cuLibraryLoadData");
  require(cuLibraryGetKernel(&entry, library, "entry"), "cuLibraryGetKernel");
  return KernelRef<>{entry};
}

}  // namespace ptxx::bench
