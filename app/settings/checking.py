"""Turning parsed TOML into frozen dataclasses, and naming the key that is wrong.

A field's type says what it takes. `Annotated` adds checks, which raise ValueError in words for the user.
"""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from types import MappingProxyType
from typing import Annotated, Any, Literal, get_args, get_origin
from urllib.parse import urlsplit

_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list in [ ]",
    dict: "a table",
}
# What "\bword" or "C:\tools" becomes when TOML takes the backslash for an escape.
_SWALLOWED_BACKSLASH = re.compile(r"[\b\f]|^[A-Za-z]:(?:\\.*)?[\t\n\r]")


class WrongSetting(Exception):
    def __init__(self, key: str, problem: object) -> None:
        super().__init__(f"{key}: {problem}")
        self.problem = problem


def build(kind: Any, value: Any, key: str = "") -> Any:
    """`value` as an instance of `kind`; `key` says where in the file it stands."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        built = build(arguments[0], value, key)
        try:
            for check in arguments[1:]:
                check(built)
        except ValueError as error:
            raise WrongSetting(key, error) from error
        return built
    if origin is Literal:
        if _expect(str, value, key) not in arguments:
            raise WrongSetting(key, f"{value!r} is not a choice; {_suggest(value, arguments)}")
        return value
    if origin is tuple:
        items = enumerate(_expect(list, value, key), start=1)
        return tuple(build(arguments[0], item, f"{key}, item {number}") for number, item in items)
    if origin is Mapping:
        table = _expect(dict, value, key)
        return MappingProxyType({name: build(arguments[1], table[name], f"{key}.{name}") for name in table})
    if is_dataclass(kind):
        return _build_section(kind, _expect(dict, value, key), f"{key}." if key else "")
    return _expect(kind, value, key)


def _build_section(kind: Any, table: dict[str, Any], prefix: str) -> Any:
    known = {field.metadata.get("key", field.name): field for field in fields(kind)}
    values = {}
    for name, value in table.items():
        if name not in known:
            nested = [
                f"{section}.{inner.name}"
                for section, field in known.items()
                if is_dataclass(field.type)
                for inner in fields(field.type)
                if inner.name == name
            ]
            advice = f"did you mean {nested[0]!r}?" if nested else _suggest(name, known)
            raise WrongSetting(prefix + name, f"no such setting; {advice}")
        values[known[name].name] = build(known[name].type, value, prefix + name)
    return kind(**values)


def _expect(kind: type, value: Any, key: str) -> Any:
    if kind is float and type(value) is int:
        return float(value)
    if type(value) is not kind:  # the value itself is not shown, as it may be a token
        raise WrongSetting(key, f"expected {_KINDS[kind]}, found {_KINDS.get(type(value), 'a date or time')}")
    if isinstance(value, str) and _SWALLOWED_BACKSLASH.search(value):
        raise WrongSetting(key, "put text with backslashes in 'single quotes'")
    return value


def _suggest(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(filter(None, choices))}"


def between(lowest: float, highest: float) -> Callable[[float], None]:
    def check(number: float) -> None:
        if not lowest <= number <= highest:
            raise ValueError(f"must be from {lowest} to {highest}, not {number}")

    return check


def filled(text: str) -> None:
    if not text.strip():
        raise ValueError("must not be empty")


def regular_expression(text: str) -> None:
    try:
        re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from error


def web_address(text: str) -> None:
    parts = urlsplit(text)
    if text and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
        raise ValueError("must be an address that starts with http:// or https://")
