"""Asking a table file questions in SQL, so that its rows stay out of the model's context."""

import csv
import io
import re
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from ..files.cells import Cell
from ..files.tables import Column, Table, read_table
from ..files.textfile import read_bytes
from ..session import Session
from ..text import count
from ..tool import Call, Result, Tool, ToolError, parameters
from .files import guard

QUERY_SECONDS = 10
MAX_ROWS = 100
MAX_CELL_CHARACTERS = 300
MAX_VALUE_BYTES = 1_000_000

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
_EXAMPLES = 5


def register(session: Session) -> None:
    session.registry.add_tool(
        Tool(
            "query_table",
            "Run a SQLite SELECT on a CSV, TSV or JSON file, as table t. With no query, list its columns.",
            parameters("query", path="string", query="string"),
            partial(_query_table, session),
            domain="files",
            read_only=True,
            needs=guard(session, "read"),
            label="Query {path}",
        )
    )


def _query_table(session: Session, call: Call) -> Result:
    path = session.workspace.resolve(call.arguments["path"])
    table = read_table(read_bytes(path), path.name)
    query = call.arguments.get("query", "").strip()
    output = _select(table, query, path.stem) if query else _describe(table)
    return Result("\n".join([output, *table.notes]), label=f"Queried {session.workspace.name(path)}")


def _describe(table: Table) -> str:
    lines = [f"t has {count(len(table.rows), 'row')}. Columns:"]
    for index, column in enumerate(table.columns):
        values = [value for row in table.rows if (value := row[index]) is not None]
        if column.type == "text":
            distinct = list(dict.fromkeys(values))
            examples = ", ".join(str(value)[:40] for value in distinct[:_EXAMPLES])
            summary = f"{len(distinct)} distinct" + f", such as {examples}" * bool(examples)
        else:
            summary = f"{_text(min(values))} to {_text(max(values))} {column.unit}".strip()
        empty = len(table.rows) - len(values)
        lines.append(f"{_quoted(column.name)} {column.type}: {summary}" + f"; {empty} empty" * bool(empty))
    return "\n".join(lines)


def _select(table: Table, query: str, alias: str) -> str:
    with closing(_loaded(table, alias)) as db:
        deadline = time.monotonic() + QUERY_SECONDS
        db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        db.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
        try:
            cursor = db.execute(_strictly_quoted(query))
            rows = cursor.fetchmany(MAX_ROWS + 1)
        except (sqlite3.Error, sqlite3.Warning, ValueError, MemoryError) as error:
            if time.monotonic() > deadline:
                raise ToolError(f"The query took more than {QUERY_SECONDS} seconds.") from error
            names = ", ".join(_quoted(column.name) for column in table.columns)
            raise ToolError(f"{error}. Give one SELECT on t, whose columns are {names}.") from error
        header = [column[0].replace("`", "") for column in cursor.description or ()]
    more = f"\n[Only the first {MAX_ROWS} rows. Filter or aggregate.]" if len(rows) > MAX_ROWS else ""
    return _csv([header, *rows[:MAX_ROWS]]) + (more if rows else "\n[No rows.]")


def _loaded(table: Table, alias: str) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute(f"CREATE TABLE t ({', '.join(map(_definition, table.columns))})")
    db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(table.columns))})", table.rows)
    if alias.lower() != "t" and not alias.lower().startswith("sqlite_"):
        db.execute(f"CREATE VIEW {_quoted(alias)} AS SELECT * FROM t")  # Models often use the file's name.
    return db


def _definition(column: Column) -> str:
    # REAL even for whole numbers, so that 7 / 2 is 3.5.
    return f"{_quoted(column.name)} {'REAL' if column.type == 'number' else 'TEXT COLLATE NOCASE'}"


def _strictly_quoted(query: str) -> str:
    """SQLite takes a "name" that it does not know for a string, which would hide a misspelt column."""

    def strict(match: re.Match[str]) -> str:
        name = match[1]
        return match[0] if name is None else "`" + name.replace('""', '"').replace("`", "``") + "`"

    return re.sub(r"""'[^']*'|`[^`]*`|"((?:[^"]|"")*)\"""", strict, query)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(value: Cell) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if value.is_integer() else f"{value:.12g}"
    return "" if value is None else str(value)[:MAX_CELL_CHARACTERS]


def _csv(rows: Sequence[Sequence[Cell]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_text, row) for row in rows)
    return output.getvalue().rstrip("\n")
