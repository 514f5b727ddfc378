"""Values arrive exactly as the source holds them."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

VALUES = [
    ("bigint", "9007199254740995", 9007199254740995),
    ("numeric(12,2)", "84.50", Decimal("84.50")),
    ("numeric", "7", Decimal(7)),
    ("numeric", "1e5000", Decimal("1" + "0" * 5000)),
    ("numeric", "NaN", Decimal("NaN")),
    ("float8", "0.30000000000000004", 0.30000000000000004),
    ("float8", "-0", -0.0),
    ("real", "-Infinity", float("-inf")),
    ("boolean", "false", False),
    ("bytea", r"\x00ff10", b"\x00\xff\x10"),
    ("text", "a\n\u2028\x85b", "a\n\u2028\x85b"),
    ("text", "12", "12"),
    ("jsonb", '{"a": 1.10}', '{"a": 1.10}'),
    ("date", "2006-08-04", date(2006, 8, 4)),
    ("date", "infinity", "infinity"),
    ("date", "0001-01-01 BC", "0000-01-01"),
    ("time", "10:00:00.000777", time(10, 0, 0, 777)),
    ("time", "24:00:00", "24:00:00"),
    ("timestamp", "2006-08-04 11:30", datetime.fromisoformat("2006-08-04T11:30")),
    ("timestamptz", "2006-08-04 11:30:00.25+09", datetime(2006, 8, 4, 2, 30, 0, 250_000, UTC)),
    ("numeric[]", "{{1.0,NULL},{2,3}}", [[Decimal("1.0"), None], [Decimal(2), Decimal(3)]]),
]


def add_columns(client, table, columns):
    for name, (type, literal) in columns.items():
        table.sql(f"ALTER TABLE {{t}} ADD {name} {type}; UPDATE {{t}} SET {name} = '{literal}' WHERE id = 1")
    client.entity(table.name).define(connection="shop", table=table.name, delta={"method": "TRIGGER"})


def test_rows_have_exact_types(client, table, reader):
    add_columns(client, table, {f"c{index}": value[:2] for index, value in enumerate(VALUES)})
    reader.define(changeTimeField="changed")

    first, second, *_ = next(reader.runs()).rows()

    # Equality would take 84.5 for 84.50, 0.0 for -0.0 and 7 for Decimal(7).
    assert [repr(first[f"c{index}"]) for index in range(len(VALUES))] == [repr(value[2]) for value in VALUES]
    assert {second[f"c{index}"] for index in range(len(VALUES))} == {None}
    assert first["changed"].tzinfo == UTC


def test_a_row_s_values_can_go_into_a_filter(client, table, reader):
    typed = {"price": ("numeric", "1.10"), "at": ("timestamptz", "2006-08-04 11:30Z"), "raw": ("bytea", r"\x00ff")}
    add_columns(client, table, typed)
    row = next(next(reader.runs()).rows())
    filtered = client.subscription(table.name, "filtered")

    filtered.define(filters=[{"field": name, "op": "EQ", "value": row[name]} for name in typed])

    assert list(next(filtered.runs()).rows()) == [row]


def test_arrow_has_the_types_and_keeps_what_does_not_fit(client, table, reader):
    add_columns(client, table, {"price": ("numeric(12,2)", "84.50")})
    table.sql("UPDATE {t} SET price = 'NaN' WHERE id = 5")
    reader.define(packageRows=2)

    with next(reader.runs()) as run:
        arrow = run.to_arrow()

    assert arrow["price"].to_pylist() == [Decimal("84.50"), None, None, None, None]
    assert arrow["_unfit"].to_pylist() == [None, None, None, None, '{"price":"NaN"}']
    assert run.confirmed
    assert [batch.num_rows for batch in run.batches()] == [2, 2, 1]


@pytest.mark.parametrize("format", ["csv", "arrow"])
def test_an_empty_load_still_has_its_columns(table, reader, tmp_path, format):
    table.sql("DELETE FROM {t}")
    run = next(reader.runs())

    if format == "csv":
        assert run.save(tmp_path / "empty.CSV").read_bytes() == b"_op,id,note\r\n"
    else:
        assert run.to_arrow().column_names == ["_op", "id", "note"]
