#pragma once
// All of clcoll.

#include <clcoll/array.hpp>
#include <clcoll/block.hpp>
#include <clcoll/complex.hpp>
#include <clcoll/context.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/filtered_array.hpp>
#include <clcoll/function.hpp>
#include <clcoll/host_algorithms.hpp>
#include <clcoll/iterate.hpp>
#include <clcoll/kernel.hpp>
#include <clcoll/loop.hpp>
#include <clcoll/math.hpp>
#include <clcoll/operators.hpp>
#include <clcoll/parallel_for.hpp>
#include <clcoll/random.hpp>
#include <clcoll/reductions.hpp>
#include <clcoll/scalar.hpp>
#include <clcoll/sources.hpp>
#include <clcoll/struct.hpp>
#include <clcoll/view.hpp>
#include <clcoll/views.hpp>
#include <clcoll/while_loop.hpp>
