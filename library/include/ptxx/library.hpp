// The warp and block collectives, and the device-wide primitives.
#pragma once

#include <ptxx/algorithms.hpp>
#include <ptxx/collectives.hpp>
