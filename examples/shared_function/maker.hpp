#pragma once

#include <clcoll/clcoll.hpp>

/// Sets `step` to halve even numbers and send an odd `x` to `factor * x + 1`. C linkage gives `dlsym` a plain name.
extern "C" void make_collatz_step(int factor, clcoll::CLFunction<int(int)>& step);
