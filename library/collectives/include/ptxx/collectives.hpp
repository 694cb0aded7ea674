// What the threads of a warp or a block do together, inside a kernel.
#pragma once

#include <ptxx/collectives/arrange/counts.hpp>
#include <ptxx/collectives/arrange/exchange.hpp>
#include <ptxx/collectives/arrange/neighbours.hpp>
#include <ptxx/collectives/arrange/segments.hpp>
#include <ptxx/collectives/merge/merge_sort.hpp>
#include <ptxx/collectives/merge/merge_tile.hpp>
#include <ptxx/collectives/operators.hpp>
#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>
#include <ptxx/collectives/sort/digit_counters.hpp>
#include <ptxx/collectives/sort/radix_sort.hpp>
#include <ptxx/collectives/sort/tile_sort.hpp>
#include <ptxx/collectives/tile.hpp>
