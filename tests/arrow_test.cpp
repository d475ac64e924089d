// Arrow's C interfaces, on structs that are made here. bench/tables has pyarrow and DuckDB at the other end.

#include "support/checks.hpp"

#include <clcoll/interop/arrow.hpp>

using namespace clcoll;
using namespace test;

namespace {

struct Reading {
    std::int64_t time;
    std::array<float, 2> place;
    std::pair<bool, half> state;
    bool operator==(const Reading&) const = default;
};
CLCOLL_STRUCT(Reading, time, place, state);

struct Untimed {
    int time;
};
CLCOLL_STRUCT(Untimed, time);

struct Exported {
    template <class C>
    explicit Exported(const C& collection, const ColumnNames& names = {}) {
        to_arrow(collection, &schema, &array, names);
    }
    Exported(const Exported&) = delete;
    Exported& operator=(const Exported&) = delete;
    ~Exported() {
        schema.release(&schema);
        if (array.release != nullptr) array.release(&array);
    }

    ArrowSchema schema{};
    ArrowArray array{};
};

std::vector<Reading> readings() {
    return tabulate(20, [](std::int64_t i) {
        return Reading{i, {static_cast<float>(i), static_cast<float>(-i)}, {i % 3 == 0, half(i)}};
    });
}

} // namespace

TEST_CASE("a table comes back from Arrow as it was", "[arrow][parts]") {
    const std::vector<Reading> rows = readings();
    Exported table((CLArray<Reading>(rows)));
    CHECK(table.schema.children[1]->name == std::string("place"));
    CHECK(table.schema.children[1]->format == std::string("+w:2"));
    CHECK(static_cast<const float*>(table.array.children[1]->children[0]->buffers[1])[7] == -3);
    CHECK(*static_cast<const std::uint8_t*>(table.array.children[2]->children[0]->buffers[1]) == 0b01001001);
    CHECK(from_arrow<Reading>(table.schema, table.array).to_vector() == rows);
    table.array.offset = 9;
    table.array.length = 5;
    CHECK(from_arrow<Reading>(table.schema, table.array).to_vector() ==
          std::vector(rows.begin() + 9, rows.begin() + 14));
    CHECK_RESULT(from_arrow<std::int64_t>(table.schema, table.array, {"time"}), {9, 10, 11, 12, 13});

    ArrowArrayStream stream{};
    to_arrow(zip(iota(3), iota(3.0F)).filter([](auto i, auto) { return i != 1; }), stream, {"a", "b"});
    CHECK_RESULT((from_arrow<std::pair<float, int>>(stream, {"b", "a"})), {{0, 0}, {2, 2}});
    CHECK_RESULT((from_arrow<std::pair<int, float>>(&stream)), {});
    stream.release(&stream);
    CHECK_ERROR(UsageError, "released", from_arrow<int>(stream));
}

TEST_CASE("nulls are absent elements", "[arrow]") {
    const Exported table(CLFilteredArray(zip(iota(11), iota(11) * 2).filter([](auto i, auto) { return i % 5 == 0; })));
    CHECK(table.array.length == 11);
    CHECK(table.array.null_count == 0);
    CHECK(table.array.children[1]->null_count == 8);
    const auto rows = from_arrow<std::pair<int, int>>(table.schema, table.array);
    CHECK_RESULT(rows, {{0, 0}, {5, 10}, {10, 20}});
    CHECK_RESULT(CLFilteredArray(rows).presence().take(2), {true, false});
}

TEST_CASE("a column that does not fit is named", "[arrow]") {
    Exported table((CLArray<Reading>(readings())));
    CHECK_ERROR(UsageError, "'time' int64_t int32_t", from_arrow<Untimed>(table.schema, table.array));
    CHECK_ERROR(UsageError, "'Time' missing 'time', 'place'", from_arrow<Untimed>(table.schema, table.array, {"Time"}));
    CHECK_ERROR(UsageError, "'state.1' half float",
                (from_arrow<std::tuple<std::pair<bool, float>>>(table.schema, table.array, {"state"})));
    CHECK_ERROR(UsageError, "'place' fixed size 3",
                (from_arrow<std::array<float, 3>>(table.schema, table.array, {"place"})));
    CHECK_ERROR(UsageError, "tuple 2 names", (from_arrow<std::pair<int, int>>(table.schema, table.array)));
    CHECK_ERROR(UsageError, "name the column", from_arrow<int>(table.schema, table.array));
    table.array.length = 21;
    CHECK_ERROR(UsageError, "'time' length", from_arrow<Reading>(table.schema, table.array));
    table.array.release(&table.array);
    CHECK_ERROR(UsageError, "released", from_arrow<Reading>(table.schema, table.array));
    CHECK_ERROR(UsageError, "bfloat16 'weight'", Exported(CLArray<bfloat16>(2), {"weight"}));
    CHECK_ERROR(UsageError, "1 columns 2 names", Exported(iota(2), {"a", "b"}));
}
