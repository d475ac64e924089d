// A struct keeps all its fields and their default values, or is refused.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

struct Person {
    int key;
    int age;
};

struct Employee : Person {
    int pay;
};
CLCOLL_STRUCT(Employee, key, pay);

struct Manager : Person {
    char grade;
    friend bool operator==(const Manager& a, const Manager& b) {
        return a.key == b.key && a.age == b.age && a.grade == b.grade;
    }
};
CLCOLL_STRUCT(Manager, key, age, grade);

/// The field that is left out lies where padding could.
struct Tagged {
    explicit Tagged(int n = 0) : number(n) {}
    int number;
    char tag = 'a';
    char mark = 'b';
};
CLCOLL_STRUCT(Tagged, number, tag);

struct Aligned {
    explicit Aligned(float n = 0) : x(n) {}
    char tag = 'a';
    alignas(16) float x;
};
CLCOLL_STRUCT(Aligned, tag, x);

struct Setting {
    float x = 0;
    float scale = 1;
    friend bool operator==(const Setting&, const Setting&) = default;
};
CLCOLL_STRUCT(Setting, x, scale);

} // namespace

TEST_CASE("a struct with a field that is not listed is refused before anything moves", "[struct_fields]") {
    std::vector<Employee> staff(device_threshold, {{1, 2}, 3});
    staff[0] = {{2, 40}, 4};
    CHECK_ERROR(UsageError, "every field Employee base",
                clcoll::sort(staff, [](auto a, auto b) { return a.key < b.key; }));
    CHECK((staff[0].key == 2 && staff[0].age == 40));
    CHECK_ERROR(UsageError, "every field Tagged", CLArray<Tagged>(std::vector<Tagged>(2)));
    CHECK_ERROR(UsageError, "Tagged", CLArray<std::pair<int, Tagged>>(2));
    CHECK_ERROR(UsageError, "Tagged", iota(2).map([](auto i) { return make<Tagged>(i, 'c'); }));
}

TEST_CASE("base classes and padding are no fault", "[struct_fields]") {
    const CLArray<Manager> managers{{{2, 50}, 'x'}, {{1, 60}, 'y'}};
    CHECK_RESULT(managers.sort(), {{{1, 60}, 'y'}, {{2, 50}, 'x'}});
    CHECK_RESULT(CLArray<Aligned>(2, Aligned(3)).field(&Aligned::x), {3, 3});
}

TEST_CASE("a struct's default values hold wherever one is made from nothing", "[struct_fields]") {
    CHECK_RESULT(CLArray<Setting>(2), {{0, 1}, {0, 1}});
    CHECK_RESULT(CLArray<std::pair<int, Setting>, 2>({1, 1}), {{0, {0, 1}}});
    const auto keep_x = [](auto p) {
        decltype(p) q;
        q.x = p.x;
        return q;
    };
    const CLArray<Setting> settings{{5, 7}, {6, 8}};
    CHECK_RESULT(settings.map(keep_x), {{5, 1}, {6, 1}});
    CHECK_RESULT(settings.sum(), {11, 15});
    CHECK_RESULT(settings.reduce(Setting{0, 0}), {11, 15});
}
