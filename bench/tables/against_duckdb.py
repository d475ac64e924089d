"""Times clcoll's queries beside DuckDB's, and checks that they give the same answers.

DuckDB makes the tables and hands them over through Arrow. Each side then starts from its own copy in memory, and ends
with its result stored there. The exit status depends only on the answers.
"""

import argparse
import ctypes
import statistics
import sys
import time

import duckdb
import numpy
import pyarrow

# The columns follow the rules of TPC-H's generator and of db-benchmark's, with a hash for each random number. Text is
# an ENUM, or in the joins its integer code, which suits both sides best.
TABLES = """
CREATE MACRO draw(i, salt, count) AS (hash(hash(i) + salt::HUGEINT) % count::UBIGINT)::INTEGER;
CREATE TYPE segments AS ENUM ('AUTOMOBILE', 'BUILDING', 'FURNITURE', 'HOUSEHOLD', 'MACHINERY');
CREATE TYPE flags AS ENUM ('A', 'N', 'R');
CREATE TYPE statuses AS ENUM ('F', 'O');
CREATE TABLE customer AS SELECT i::INTEGER AS key, enum_range(NULL::segments)[1 + draw(i, 1, 5)]::segments AS segment
    FROM range({n} // 40) t(i);
CREATE TABLE orders AS SELECT (i // 8 * 32 + i % 8)::INTEGER AS key, draw(i, 2, {n} // 40) AS customer,
    DATE '1992-01-01' + draw(i, 3, 2406) AS date, 0 AS priority FROM range({n} // 4) t(i);
CREATE TABLE lineitem AS SELECT "order", quantity, round(quantity * (900 + draw(i, 4, 120000) / 100), 2) AS price,
    draw(i, 5, 11) / 100 AS discount, draw(i, 6, 9) / 100 AS tax,
    (CASE WHEN shipped + 1 + draw(i, 7, 30) > DATE '1995-06-17' THEN 'N' WHEN draw(i, 8, 2) = 0 THEN 'A' ELSE 'R' END)::flags
    AS flag, (CASE WHEN shipped > DATE '1995-06-17' THEN 'O' ELSE 'F' END)::statuses AS status, shipped
    FROM (SELECT i, (i // 32 * 32 + i // 4 % 8)::INTEGER AS "order", (1 + draw(i, 9, 50))::DOUBLE AS quantity,
          DATE '1992-01-02' + draw(i // 4, 3, 2406) + draw(i, 10, 121) AS shipped FROM range({n}) t(i));

CREATE TYPE few AS ENUM (SELECT printf('id%03d', i) FROM range(100) t(i));
CREATE TYPE many AS ENUM (SELECT printf('id%010d', i) FROM range({n} // 100) t(i));
CREATE TABLE measured AS SELECT printf('id%03d', draw(i, 1, 100))::few AS id1, printf('id%03d', draw(i, 2, 100))::few AS id2,
    printf('id%010d', draw(i, 3, {n} // 100))::many AS id3, 1 + draw(i, 4, 100) AS id4, 1 + draw(i, 5, {n} // 100) AS id6,
    1 + draw(i, 6, 5) AS v1, 1 + draw(i, 7, 15) AS v2, draw(i, 8, 100000000) / 1e6 AS v3 FROM range({n}) t(i);

CREATE MACRO keyed(rows, shift) AS TABLE SELECT id1, id2, id3, id1 AS id4, id2 AS id5, id3 AS id6, v FROM (SELECT
    (CASE WHEN rows = 10 THEN i ELSE draw(i, 1, 10) END + shift)::INTEGER AS id1,
    (CASE WHEN rows = {n} // 1000 THEN i ELSE draw(i, 2, {n} // 1000) END + shift * {n} // 10000)::INTEGER AS id2,
    (i + shift * {n} // 10)::INTEGER AS id3, draw(i, 3 + shift, 100000000) / 1e6 AS v
    FROM range(rows) t(i) ORDER BY hash(i + shift * {n}));
CREATE TABLE x AS FROM keyed({n}, 0);
CREATE TABLE small AS SELECT id1, id4, v FROM keyed(10, 1);
CREATE TABLE medium AS SELECT id1, id2, id4, id5, v FROM keyed({n} // 1000, 1);
CREATE TABLE big AS FROM keyed({n}, 1);
"""

# Each query, and the columns that put its rows in one order.
QUERIES = {
    "tpch_1": (
        """SELECT flag, status, sum(quantity), sum(price), sum(price * (1 - discount)),
        sum(price * (1 - discount) * (1 + tax)), avg(quantity), avg(price), avg(discount), count(*)
        FROM lineitem WHERE shipped <= DATE '1998-09-02' GROUP BY flag, status ORDER BY flag, status""",
        [0, 1],
    ),
    "tpch_3": (
        """SELECT sum(price * (1 - discount)) AS revenue, DATE '1970-01-01' - date, "order", priority
        FROM customer, orders, lineitem WHERE segment = 'BUILDING' AND customer.key = orders.customer
        AND "order" = orders.key AND date < DATE '1995-03-15' AND shipped > DATE '1995-03-15'
        GROUP BY "order", date, priority ORDER BY revenue DESC, date LIMIT 10""",
        [2],
    ),
    "tpch_6": (
        """SELECT sum(price * discount) FROM lineitem WHERE shipped >= DATE '1994-01-01' AND shipped < DATE '1995-01-01'
        AND discount BETWEEN 0.05 AND 0.07 AND quantity < 24""",
        [0],
    ),
    "group_1": ("SELECT id1, sum(v1) FROM measured GROUP BY id1", [0]),
    "group_2": ("SELECT id1, id2, sum(v1) FROM measured GROUP BY id1, id2", [0, 1]),
    "group_3": ("SELECT id3, sum(v1), avg(v3) FROM measured GROUP BY id3", [0]),
    "group_4": ("SELECT id4, avg(v1), avg(v2), avg(v3) FROM measured GROUP BY id4", [0]),
    "group_5": ("SELECT id6, sum(v1), sum(v2), sum(v3) FROM measured GROUP BY id6", [0]),
    "join_1": ("SELECT x.*, small.* EXCLUDE (id1) FROM x JOIN small USING (id1)", [2]),
    "join_2": ("SELECT x.*, medium.* EXCLUDE (id2) FROM x JOIN medium USING (id2)", [2]),
    "join_3": ("SELECT x.*, medium.* EXCLUDE (id2) FROM x LEFT JOIN medium USING (id2)", [2]),
    "join_4": ("SELECT x.*, medium.* EXCLUDE (id5) FROM x JOIN medium USING (id5)", [2]),
    "join_5": ("SELECT x.*, big.* EXCLUDE (id3) FROM x JOIN big USING (id3)", [2]),
}

Stream = ctypes.c_void_p * 5


class Clcoll:
    def __init__(self, path, database):
        self.module = ctypes.CDLL(path)
        self.database = database
        self.call("print_device")

    def call(self, name, *arguments):
        function = getattr(self.module, name)
        function.restype = ctypes.c_char_p
        if error := function(*arguments):
            sys.exit(error.decode())

    def prepare(self, query):
        capsules = []
        pointer_in = ctypes.pythonapi.PyCapsule_GetPointer
        pointer_in.restype, pointer_in.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]

        @ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
        def source(table):
            capsules.append(self.database.table(table.decode()).__arrow_c_stream__())
            return pointer_in(capsules[-1], b"arrow_array_stream")

        self.call("prepare", query.encode(), source)

    def result(self):
        stream = Stream()
        self.call("run", stream)
        table = pyarrow.RecordBatchReader._import_from_c(ctypes.addressof(stream))
        return table.read_all()


def columns_of(table, order):
    """As sorted numbers. An ENUM gives its codes, and a null 0, as clcoll's left join is told to."""
    while any(pyarrow.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    columns = []
    for column in table.columns:
        column = column.combine_chunks()
        numbers = (column.indices if pyarrow.types.is_dictionary(column.type) else column).to_numpy(zero_copy_only=False)
        columns.append(numpy.nan_to_num(numbers.astype(numpy.float64)))
    rows = numpy.lexsort([columns[k] for k in reversed(order)])
    return [column[rows] for column in columns]


def milliseconds(run, after=lambda: None):
    start = time.perf_counter()
    run()
    end = time.perf_counter()
    after()
    return (end - start) * 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", help="the path of libclcoll_queries.so")
    parser.add_argument("--rows", type=int, default=10**7)
    parser.add_argument("--repeats", type=int, default=7, help="with 0, only the answers are checked")
    parser.add_argument("--queries", nargs="+", choices=QUERIES, default=QUERIES)
    options = parser.parse_args()
    if options.rows < 20000 or options.rows % 10000 != 0:
        parser.error("--rows takes a multiple of 10,000, from 20,000 on")

    database = duckdb.connect()
    database.execute(TABLES.format(n=options.rows))
    threads = database.sql("SELECT current_setting('threads')").fetchone()[0]
    print(f"DuckDB {duckdb.__version__} on {threads} threads, {options.rows} rows, median milliseconds", flush=True)
    clcoll = Clcoll(options.module, database)
    ratios, wrong = [], []
    for name in options.queries:
        sql, order = QUERIES[name]
        clcoll.prepare(name)
        ours = columns_of(clcoll.result(), order)
        theirs = columns_of(database.sql(sql).to_arrow_table(), order)
        if numpy.shape(ours) != numpy.shape(theirs) or not all(numpy.allclose(a, b, 1e-11, 0) for a, b in zip(ours, theirs)):
            wrong.append(name)
        line = f"{name:8} {len(theirs[0]):9} rows"
        del ours, theirs
        times = [
            (
                milliseconds(lambda: clcoll.call("run", None)),
                milliseconds(lambda: database.execute("CREATE TABLE answer AS " + sql), lambda: database.execute("DROP TABLE answer")),
            )
            for _ in range(options.repeats)
        ]
        if times:
            own, peer = map(statistics.median, zip(*times))
            ratios.append(own / peer)
            line += f"   clcoll {own:8.2f}   DuckDB {peer:8.2f}   ratio {own / peer:.3f}"
        print(line, flush=True)
    if ratios:
        print(f"The geometric mean of the ratios is {statistics.geometric_mean(ratios):.3f}; its target on a CPU is 1.")
    if wrong:
        sys.exit("These answers differ from DuckDB's: " + ", ".join(wrong))


main()
