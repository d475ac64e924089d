// The library that makes the function. No other module sees this lambda.

#include "maker.hpp"

void make_collatz_step(int factor, clcoll::CLFunction<int(int)>& step) {
    step = [factor](auto x) {
        if (x % 2 == 0) return x / 2;
        return factor * x + 1;
    };
}
