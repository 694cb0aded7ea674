// All of ptxx: PTX as data, the language, the runtime and the library.
#pragma once

#include <ptxx/dsl.hpp>
#include <ptxx/emit.hpp>
#include <ptxx/library.hpp>
#include <ptxx/runtime.hpp>
