#include "support/checks.hpp"

#include "runtime/programs/scoped_text.hpp"

TEST_CASE("a scoped text has a suffix on each name that it declares, and leaves no macro behind", "[scoped_text]") {
    const std::string scoped = clcoll::detail::runtime::scoped_text("#define WIDTH(x) 4\n"
                                                                    "typedef struct {\n"
                                                                    "    int field;\n"
                                                                    "} Item;\n"
                                                                    "typedef LANES(int) Mask;\n"
                                                                    "constant int table[] = {1};\n"
                                                                    "DEFINE_READ(read_int, int)\n"
                                                                    "INLINE const Item* pick(int k) {\n"
                                                                    "    return inner(k);\n"
                                                                    "}\n"
                                                                    "KERNEL void run(long n) {}\n",
                                                                    "7");
    for (const std::string name : {"Item", "Mask", "table", "read_int", "pick", "run"}) {
        CHECK(test::contains(scoped, std::string("#define ").append(name).append(" ").append(name).append("_7\n")));
        CHECK(test::contains(scoped, "#undef " + name + "\n"));
    }
    CHECK(test::contains(scoped, "#undef WIDTH\n"));
    for (const std::string name : {"field", "inner", "int", "WIDTH_7"})
        CHECK(!test::contains(scoped, "#undef " + name));
}
