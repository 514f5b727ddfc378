"""Times `to_arrow()` against a plain download. It runs only by name: .ci/python -s tests/benchmark_arrow.py"""

import os
import statistics
import time

import httpx
from support import READER_KEY

ROWS = int(os.environ.get("TIDEMARK_BENCHMARK_ROWS", "1000000"))
ROUNDS = 5


def test_to_arrow_takes_at_most_one_and_a_half_downloads(service, client, table, reader):
    table.sql("TRUNCATE {t}; ALTER TABLE {t} ADD amount numeric(12,2), ADD at timestamptz")
    table.sql(f"INSERT INTO {{t}} SELECT n, md5(n::text), n / 100.0, now() FROM generate_series(1, {ROWS}) n")
    client.entity(table.name).define(connection="shop", table=table.name, delta={"method": "TRIGGER"})
    run = next(reader.runs())
    assert run.to_arrow().num_rows == ROWS

    def download(format):
        url = f"{service.url}/api/v1{reader.path}/runs/{run.number}/rows?format={format}"
        with httpx.stream("GET", url, auth=("", READER_KEY), headers={"Accept-Encoding": "identity"}) as response:
            for _ in response.raise_for_status().iter_raw():
                pass

    work = {"ndjson": lambda: download("ndjson"), "parquet": lambda: download("parquet"), "to_arrow": run.to_arrow}
    seconds = {name: [] for name in work}
    for _ in range(ROUNDS):
        for name, do in work.items():
            start = time.perf_counter()
            do()
            seconds[name].append(time.perf_counter() - start)

    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print(", ".join(f"{name} {median:.2f} s" for name, median in medians.items()))
    assert medians["to_arrow"] <= 1.5 * medians["parquet"]
