// What the threads of a warp or a block do together, inside a kernel.
#pragma once

#include <ptxx/collectives/operators.hpp>
#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>
#include <ptxx/collectives/tile.hpp>
