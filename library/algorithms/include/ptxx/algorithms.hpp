// The device-wide primitives.
#pragma once

#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/base/views.hpp>
#include <ptxx/algorithms/codecs/codecs.hpp>
#include <ptxx/algorithms/elementwise/elementwise.hpp>
#include <ptxx/algorithms/histogram/histogram.hpp>
#include <ptxx/algorithms/merge/bounds.hpp>
#include <ptxx/algorithms/merge/merge.hpp>
#include <ptxx/algorithms/merge/merge_sort.hpp>
#include <ptxx/algorithms/permute/permute.hpp>
#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/algorithms/runs/by_key.hpp>
#include <ptxx/algorithms/runs/copy_batched.hpp>
#include <ptxx/algorithms/runs/run_length.hpp>
#include <ptxx/algorithms/scan/scan.hpp>
#include <ptxx/algorithms/search/search.hpp>
#include <ptxx/algorithms/segmented/reduce.hpp>
#include <ptxx/algorithms/segmented/scan.hpp>
#include <ptxx/algorithms/segmented_sort/segmented_sort.hpp>
#include <ptxx/algorithms/select/partition.hpp>
#include <ptxx/algorithms/select/select.hpp>
#include <ptxx/algorithms/sort/radix_sort.hpp>
#include <ptxx/algorithms/top_k/top_k.hpp>
#include <ptxx/algorithms/transform/transform.hpp>
