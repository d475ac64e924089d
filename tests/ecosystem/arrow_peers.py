"""Tables from pyarrow and DuckDB, through clcoll and back. The one argument is the path of arrow_module.cpp's library."""

import ctypes
import sys
import unittest

import duckdb
import pyarrow

module = ctypes.CDLL(sys.argv.pop(1))
pointer_in = ctypes.pythonapi.PyCapsule_GetPointer
pointer_in.restype, pointer_in.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]


def call(name, *pointers):
    function = getattr(module, name)
    function.restype = ctypes.c_char_p
    if error := function(*map(ctypes.c_void_p, pointers)):
        raise ValueError(error.decode())


def through(name, table):
    given, result = table.__arrow_c_stream__(), (ctypes.c_void_p * 5)()
    call(name, pointer_in(given, b"arrow_array_stream"), ctypes.addressof(result))
    table = pyarrow.RecordBatchReader._import_from_c(ctypes.addressof(result)).read_all()
    table.validate(full=True)
    return table


def trips(count, cities=("Oslo", "Lima", "a city with a long name"), kind=pyarrow.string()):
    numbers = range(count)
    return pyarrow.table(
        {
            "note": pyarrow.array(["unused"] * count, pyarrow.string()),
            "place": pyarrow.array([[i, None if i == 7 else -i] for i in numbers], pyarrow.list_(pyarrow.float32(), 2)),
            "city": pyarrow.DictionaryArray.from_arrays(
                pyarrow.array([i % len(cities) for i in numbers], pyarrow.int8()), pyarrow.array(cities, kind)
            ),
            "is_paid": pyarrow.array([None if i % 10 == 4 else i % 3 == 0 for i in numbers], pyarrow.bool_()),
            "start": pyarrow.array(numbers, pyarrow.timestamp("ms")),
        }
    )


def expected(numbers):
    kept = [i for i in numbers if i != 7 and i % 10 != 4]
    return [{"start": i, "city": i % 3, "is_paid": i % 3 == 0, "place": [i, -i]} for i in kept]


class Peers(unittest.TestCase):
    def test_slices_and_batches(self):
        self.assertEqual(through("present_trips", trips(30)).to_pylist(), expected(range(30)))
        table = pyarrow.concat_tables([trips(30).slice(3, 13), trips(0), trips(30).slice(21)])
        self.assertEqual(through("present_trips", table).to_pylist(), expected([*range(3, 16), *range(21, 30)]))
        self.assertEqual(through("present_trips", trips(0)).column_names, ["start", "city", "is_paid", "place"])

    def test_nulls_come_back(self):
        self.assertEqual(through("all_trips", trips(9))["start"].to_pylist(), [0, 1, 2, 3, None, 5, 6, None, 8])
        self.assertEqual(through("present_trips", trips(4, ("Oslo", None)))["start"].to_pylist(), [0, 2])

    def test_dictionaries_must_agree(self):
        for kind in pyarrow.string(), pyarrow.large_string(), pyarrow.string_view():
            longer = [trips(2, ("Oslo", "Lima"), kind), trips(3, kind=kind), trips(3, kind=kind)]
            self.assertEqual(through("present_trips", pyarrow.concat_tables(longer))["city"].to_pylist(), [0, 1] + [0, 1, 2] * 2)
            other = [trips(3, kind=kind), trips(3, ("Oslo", "Lima", "a city with a long nose"), kind)]
            with self.assertRaisesRegex(ValueError, "'city' has another dictionary"):
                through("present_trips", pyarrow.concat_tables(other))

    def test_wrong_columns_are_named(self):
        with self.assertRaisesRegex(ValueError, "'city' holds strings"):
            through("present_trips", trips(2).set_column(2, "city", [["Oslo", "Lima"]]))
        with self.assertRaisesRegex(ValueError, "'start' is missing among 'note'"):
            through("present_trips", trips(2).drop_columns("start"))

    def test_a_failing_stream(self):
        def batches():
            yield from trips(3).to_batches()
            raise OSError("the disk is gone")

        with self.assertRaisesRegex(ValueError, "the disk is gone"):
            through("present_trips", pyarrow.RecordBatchReader.from_batches(trips(3).schema, batches()))

    def test_one_array(self):
        schema, array = pyarrow.array([9.0, 1.5, None, 3.0]).slice(1).__arrow_c_array__()
        out_schema, out_array = (ctypes.c_void_p * 9)(), (ctypes.c_void_p * 10)()
        out = ctypes.addressof(out_schema), ctypes.addressof(out_array)
        call("doubled", pointer_in(schema, b"arrow_schema"), pointer_in(array, b"arrow_array"), *out)
        self.assertEqual(pyarrow.Array._import_from_c(*reversed(out)).to_pylist(), [3, 6])

    def test_duckdb_at_both_ends(self):
        given = duckdb.sql(
            """SELECT i AS start, (['a', 'b'][i % 2 + 1])::ENUM('a', 'b') AS city, nullif(i % 5, 4) = 0 AS is_paid,
            [i % 7, 1]::FLOAT[2] AS place FROM range(2500000) t(i)"""
        )
        result = through("present_trips", given)
        summary = "SELECT count(*), sum(start), sum({}), sum(is_paid::INTEGER), sum(place[1]) FROM {} WHERE is_paid IS NOT NULL"
        database = duckdb.default_connection()
        database.register("result", result)
        database.register("given", given)
        self.assertEqual(
            database.sql(summary.format("city", "result")).fetchall(),
            database.sql(summary.format("enum_code(city)", "given")).fetchall(),
        )


unittest.main()
