"""The constants of a KernelBench problem that set the shapes of its inputs, and nothing else."""

from __future__ import annotations

import ast
import symtable
import types
from typing import Any, NamedTuple


class Constant(NamedTuple):
    name: str
    place: int | None  # in a tuple


def is_size(value: Any) -> bool:
    return type(value) is int and value > 1


def names_in(node: ast.AST, context: type) -> list[str]:
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]


def globals_read(table: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return own.union(*map(globals_read, table.get_children()))


class Constants:
    def __init__(self, module: types.ModuleType, text: str, path: str) -> None:
        self.module, self.scope = module, vars(module)
        statements = [s for s in ast.parse(text).body if isinstance(s, (ast.Assign, ast.AnnAssign))]
        plain = [s for s in statements if all(map(self.is_plain, names_in(s, ast.Store)))]
        self.steps = [
            (compile(ast.Module([s], []), path, "exec"), names_in(s, ast.Store)) for s in plain
        ]
        parts = symtable.symtable(text, path, "exec").get_children()
        self.of_model = set().union(
            *(globals_read(t) for t in parts if t.get_name() != "get_inputs")
        )
        self.own: dict[Constant, int] = {}
        for statement in plain:
            for target in getattr(statement, "targets", None) or [
                getattr(statement, "target", None)
            ]:
                self.add(target, statement.value)
        self.own = {c: value for c, value in self.own.items() if not self.shapes_model(c)}

    def is_plain(self, name: str) -> bool:
        return isinstance(self.scope.get(name), (int, float, tuple, list))

    def add(self, target: Any, written: Any) -> None:
        """Those that are written out, and so follow from no other."""
        parts = getattr(written, "elts", [])
        if isinstance(target, ast.Tuple) and len(target.elts) == len(parts):
            for i, part in enumerate(parts):
                self.add(target.elts[i], part)
        elif isinstance(target, ast.Name) and written:
            value = self.scope[target.id]
            is_listed = isinstance(value, (tuple, list)) and len(value) == len(parts)
            for place, part in enumerate(parts) if is_listed else [(None, written)]:
                item = value if place is None else value[place]
                if is_size(item) and not names_in(part, ast.Load):
                    self.own[Constant(target.id, place)] = item

    def assign(self, values: dict[Constant, int]) -> None:
        """Runs the file's assignments again, so that what follows from these values does so."""
        for code, names in self.steps:
            exec(code, self.scope)
            for (name, place), value in values.items():
                if name in names and place is None:
                    self.scope[name] = value
                elif name in names and place is not None:
                    old = self.scope[name]
                    self.scope[name] = type(old)([*old[:place], value, *old[place + 1 :]])

    def seen_by_model(self, values: dict[Constant, int]) -> str:
        self.assign(values)
        return repr([self.scope[name] for name in sorted(self.of_model) if self.is_plain(name)])

    def shapes_model(self, constant: Constant) -> bool:
        """An answer may count on what its class is built with, or reads from the file."""
        return self.seen_by_model({constant: 2 * self.own[constant]}) != self.seen_by_model({})
