// Devices, streams, memory, modules, launches and graphs.
#pragma once

#include <ptxx/runtime/attributes.hpp>
#include <ptxx/runtime/autotune.hpp>
#include <ptxx/runtime/buffer.hpp>
#include <ptxx/runtime/device.hpp>
#include <ptxx/runtime/event.hpp>
#include <ptxx/runtime/graph.hpp>
#include <ptxx/runtime/kernel_ref.hpp>
#include <ptxx/runtime/module.hpp>
#include <ptxx/runtime/recording.hpp>
#include <ptxx/runtime/span.hpp>
#include <ptxx/runtime/stream.hpp>
#include <ptxx/runtime/tensor_map.hpp>
