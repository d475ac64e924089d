// Each macro turns on one mistake, which must give exactly one error, holding the text of its comment.
// With none defined this file compiles.

#include <clcoll/clcoll.hpp>

#include <cmath>
#include <complex>
#include <cstdio>
#include <string>
#include <vector>

using namespace clcoll;

struct Point {
    float x, y;
};

#if defined(MISSING_FIELD) // CLCOLL_STRUCT must list every field of Point
CLCOLL_STRUCT(Point, x);
#elif defined(FIELD_ORDER) // in the order of their declaration
CLCOLL_STRUCT(Point, y, x);
#else
CLCOLL_STRUCT(Point, x, y);
#endif

struct Light {
    half power;
};
CLCOLL_STRUCT(Light, power);

struct Employee {
    explicit Employee(int first = 0) : key(first) {}
    int key, age = 0, pay = 0;
};

#if defined(HIDDEN_FIELD) // CLCOLL_STRUCT must list every field of Employee
CLCOLL_STRUCT(Employee, key, age);
#endif

void mistake([[maybe_unused]] const CLArray<float>& a) {
#if defined(WRONG_PARAMETER) // the function's parameters must fit the element
    a.map([](Point p) { return p.x; });
#elif defined(TYPED_BODY)        // must take `auto` parameters
    parallel_for(3, [](int /*i*/) {});
#elif defined(PARAMETER_COUNT)   // one for the element or one for each of its parts
    a.zip(a).map([](auto x, auto y, auto z) { return x + y + z; });
#elif defined(KEY_AS_COMPARATOR) // to sort by a key, use sort_by
    static_cast<void>(a.sort([](auto x) { return -x; }));
#elif defined(QUALIFIED_MATH)    // call them unqualified, as in cos(x)
    a.map([](auto x) { return std::cos(x); });
#elif defined(PLAIN_CAST)        // write cast<int>(x) instead of int(x)
    a.map([](auto x) { return int(x); });
#elif defined(MUTABLE_LAMBDA)    // a mutable lambda cannot be traced
    a.map([calls = 0](auto x) mutable { return x + ++calls; });
#elif defined(NO_RESULT)         // the function must return one element
    a.map([](auto) {});
#elif defined(STRING_RESULT)     // the function must return one element
    a.filter([](auto) { return std::string(); });
#elif defined(PLAIN_ACCUMULATOR) // declare it as decltype(x) s = 0
    a.map([](auto x) {
        float total = 0;
        total += x;
        return total;
    });
#elif defined(ASSIGNED_SLICE)    // assigning to it does nothing
    a.take(2) += 1;
#elif defined(WHOLE_COLLECTION)  // read a captured collection by index
    a.map([&a](auto x) { return x + a; });
#elif defined(FLOAT_REMAINDER)   // for a remainder of floats write fmod(x, y)
    a.map([](auto x) { return x % 2; });
#elif defined(STRUCT_PRODUCT)    // give the struct this operator
    CLArray<Point>().map([](auto p) { return p * p; });
#elif defined(UNEQUAL_PARTS)     // these elements have different numbers of parts
    cast<std::array<float, 3>>(CLArray<std::array<float, 2>>());
#elif defined(COMPLEX_FUNCTION)  // this function has no complex form
    floor(CLArray<std::complex<float>>());
#elif defined(COMPLEX_ORDER)     // this operation has no complex form
    CLArray<std::complex<float>>().map([](auto z) { return z < z; });
#elif defined(FLOAT_BOUND)       // the bounds of loop must be integers
    a.map([](auto x) { return loop(x).sum(); });
#elif defined(INTEGER_STATE)     // start it from 0.0f instead of 0
    a.map([](auto x) { return while_loop(0, [&](auto s) { return s < x; }, [](auto s) { return s + 0.5f; }); });
#elif defined(CONST_ATOMIC)      // an atomic needs a CLArray that is not const
    parallel_for(1, [&a](auto i) { atomic_add(a, i, 1); });
#elif defined(NARROW_ATOMIC)     // atomics need floats, or integers of 32 or 64 bits
    CLArray<short> bins(1);
    parallel_for(1, [&bins](auto i) { atomic_add(bins, i, 1); });
#elif defined(STRUCT_ATOMIC_MIN) // atomic_min and atomic_max need single numbers
    CLArray<Point> corners(1);
    parallel_for(1, [&corners](auto i) { atomic_min(corners, i, Point{}); });
#elif defined(STATE_PARTS)       // must return as many parts as the state has
    iterate(std::tuple(a, a, a), 1, [](const auto& x, const auto& y, const auto&, auto) { return std::pair(y, x); });
#elif defined(ITERATED_FRACTION) // the body of iterate gives a float
    iterate(1, 1, [](const auto& x, auto) { return x / 2.0f; });
#elif defined(BARE_KERNEL_ARRAY) // as reads(a) or writes(a)
    Kernel("", "k").launch(1, 1, a);
#elif defined(KERNEL_POINTER)    // numbers and plain structs
    Kernel("", "k").launch(1, 1, &a);
#elif defined(CONST_WRITES)      // writes() takes a named CLArray that is not const
    writes(a);
#elif defined(COMPLEX_SORT)      // complex numbers have no order
    CLArray<std::complex<float>>().sort();
#elif defined(COMPLEX_SORT_KEY)  // sort_by abs(z) or a tuple
    CLArray<std::complex<float>>().sort_by([](auto z) { return z; });
#elif defined(FLOAT_COUNT)       // the count of flat_map must be an integer
    a.flat_map([](auto x) { return x; }, [](auto x, auto) { return x; });
#elif defined(BORROWED_RVALUE)   // a temporary would be gone before its view is read
    borrow(std::vector<float>(3));
#elif defined(DROP_IN_ARGUMENTS) // pass what the algorithm of std takes
    std::vector<float> v;
    clcoll::transform(v.begin(), v.end(), v.begin());
#elif defined(MATRIX_SORT)       // sort needs a collection with one axis
    a.reshape({2, 2}).sort();
#elif defined(MATMUL_VECTOR)     // give a vector a second axis with reshape({n, 1})
    static_cast<void>(matmul(a.reshape({2, 2}), a));
#elif defined(STENCIL_OFFSETS)   // a stencil takes one offset for each axis
    a.reshape({2, 2}).stencil(1, Boundary::clamp, [](auto at) { return at(1); });
#elif defined(FORGOTTEN_RANK)    // this shape has several axes
    const CLArray<float> zeros(a.reshape({2, 2}).shape());
#elif defined(ELEMENT_REFERENCE) // a reference to a[i] with a plain index cannot store
    CLArray<int> numbers(1);
    auto&& first = numbers[0];
    first = 1;
#elif defined(MATRIX_REFERENCE)  // a reference to a[i] with a plain index cannot store
    CLArray<int, 2> matrix({1, 1});
    [](auto&& place) { place += 1; }(matrix(0, 0));
#elif defined(CHANGING_VISITOR)  // for_each cannot change the elements
    a.for_each([](float& x) { x *= 2; });
#elif defined(CHANGED_STEP)      // this value is const
    parallel_for(1, [&a](auto) { loop(a).for_each([](auto& x) { x *= 2; }); });
#elif defined(CHANGED_CONST)     // this value is const
    parallel_for(1, [&a](auto i) {
        auto&& x = a[i];
        x = 1;
    });
#elif defined(PRINTED_SCALAR)    // printf needs plain numbers
    printf("%f", a.sum());
#elif defined(PRINTED_TRACED)    // printf needs plain numbers
    a.map([](auto x) { return fprintf(stderr, "%f", x), x; });
#elif defined(UNEQUAL_RANKS)     // new_axis(axis), or pass keep_axis
    a.reshape({2, 2}) + a;
#elif defined(FLAT_BLOCK)        // a block has as many axes as its array
    CLArray<float, 2> grid({4, 4});
    grid.assign({0, 0}, a);
#elif defined(SIGNED_BITS)       // the bit functions take unsigned integers
    popcount(cast<int>(a));
#elif defined(HALF_FIELD_SUM)    // a half ends at 65,504
    CLArray<Light>(3).sum();
#elif defined(FIVE_AXES)         // a collection has at most four axes
    a.reshape({1, 1, 1, 2, 2});
#elif defined(JOIN_WITHOUT_KEYS) // a join takes two collections of (key, value) pairs
    join(a, a);
#elif defined(LEFT_WITHOUT_KEYS) // a join takes two collections of (key, value) pairs
    left_join(zip(a, a), a, 0);
#elif defined(WIDE_MISSING)      // the missing value must fit the type of the second collection's values
    left_join(zip(a, a), zip(a, cast<int>(a)), a.count());
#elif defined(STRUCT_AND_NUMBER) // or take its field
    CLArray<Point>(3).is_in(a);
#elif defined(STRUCT_JOINED)     // or take its field
    join(zip(CLArray<Point>(3), a), zip(a, a));
#elif defined(FLOAT_MISSING)     // the missing value must fit the type of the second collection's values
    left_join(zip(a, a), zip(a, zip(a, cast<int>(a))), CLScalar(std::pair{0.5F, 0.5F}));
#elif defined(LOSSY_KEYS)        // the two sides are compared in a type that must hold every value of both
    a.is_in(cast<int>(a));
#elif defined(STRUCT_AGGREGATE)  // an aggregate's function must give one number
    CLArray<Point>(3).group_by(&Point::x).aggregate(agg::sum());
#endif
}
