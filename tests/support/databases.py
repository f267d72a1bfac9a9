"""Real SQL engines. Set C45FAST_POSTGRES to a connection string to add PostgreSQL."""

import datetime as dt
import os
import sqlite3
from contextlib import closing, contextmanager

import numpy as np
import pytest

ENGINES = ["sqlite", "duckdb", "postgresql"]
TYPES = {
    str: "TEXT",
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE PRECISION",
    dt.date: "DATE",
    dt.time: "TIME",
    dt.datetime: "TIMESTAMP",
}


@contextmanager
def connected(engine):
    if engine == "sqlite":
        connection = sqlite3.connect(":memory:")
    elif engine == "duckdb":
        connection = pytest.importorskip("duckdb").connect()
    elif "C45FAST_POSTGRES" in os.environ:
        psycopg = pytest.importorskip("psycopg")
        connection = psycopg.connect(
            os.environ["C45FAST_POSTGRES"], cursor_factory=psycopg.RawCursor
        )
    else:
        pytest.skip("C45FAST_POSTGRES is not set")
    with closing(connection):
        if engine != "sqlite":
            connection.execute("SET TimeZone = 'America/St_Johns'")
        yield connection


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def column_type(cells):
    cell = next((cell for cell in cells if cell is not None), 0.0)
    return "TIMESTAMPTZ" if getattr(cell, "tzinfo", None) else TYPES[type(cell)]


def store(database, rows, table="cases", **types):
    types = {name: column_type(row[name] for row in rows) for name in rows[0]} | types
    columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
    database.execute(f"CREATE TEMPORARY TABLE {quoted(table)} (id INTEGER, {columns})")
    cells = [cell for i, row in enumerate(rows) for cell in (i, *row.values())]
    marks = [f"${i + 1}" for i in range(len(cells))]
    if isinstance(database, sqlite3.Connection):
        cells = [str(c) if isinstance(c, dt.date | dt.time) else c for c in cells]
        marks = ["?"] * len(cells)
    values = ", ".join(f"({', '.join(row)})" for row in np.reshape(marks, (len(rows), -1)))
    database.execute(f"INSERT INTO {quoted(table)} VALUES {values}", cells)
