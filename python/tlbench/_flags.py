"""From keywords to the program's flags and to the keys of a header."""

import os
from collections.abc import Mapping
from typing import Any

from ._arrays import dtype_name

# These take NAME=VALUE once for each entry, where `set` takes them all in one word.
REPEATED = {"define": "-D", "D": "-D", "input": "--input"}


def word(value: Any) -> str:
    if isinstance(value, (list, tuple, range)):
        return f"[{','.join(map(word, value))}]"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(int(value) if isinstance(value, bool) else value)


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple, range, set, frozenset)) else [value]


def first_sizes(given: Mapping[str, Any]) -> dict[str, Any]:
    """Where `set` starts, without what only the program can read, such as "256..4096"."""
    firsts = {name: next(iter(listed(value)), "") for name, value in given.items()}
    return {name: value for name, value in firsts.items() if not isinstance(value, str)}


def dtype_names(value: Any) -> list[str]:
    return [name.strip() for item in listed(value) for name in dtype_name(item).split(",")]


def flag_words(keyword: str, value: Any) -> list[str]:
    flag = REPEATED.get(keyword) or "--" + keyword.strip("_").replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, Mapping):
        items = [f"{name}={word(item)}" for name, item in value.items()]
    else:
        items = dtype_names(value) if keyword == "dtype" else list(map(word, listed(value)))
    if keyword in REPEATED:
        return [part for item in items for part in (flag, item)]
    return [flag, ",".join(items)] if items else []


def as_flags(keywords: Mapping[str, Any]) -> list[str]:
    return [part for keyword, value in keywords.items() for part in flag_words(keyword, value)]


def header_value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name}: {header_value(v)}" for name, v in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(header_value, value))}]"
    return " ".join(word(value).removeprefix("torch.").split())
