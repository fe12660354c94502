"""Runs modules whose sources are in tlbench's binary, and not in files."""

import sys
import types


def start(sources: list[str], *args: object) -> types.ModuleType:
    """Calls `main` of the last module, which it returns. `sources` has each module's name and then
    its text. A module may import those before it."""
    names = sources[::2]
    for name, source in zip(names, sources[1::2]):  # noqa: B905, for Python 3.9
        module = sys.modules[name] = types.ModuleType(name)
        exec(compile(source, f"<tlbench {name}>", "exec", dont_inherit=True), vars(module))
    loaded = [sys.modules.pop(name) for name in names]  # the user's modules may be so named
    loaded[-1].main(*args)
    return loaded[-1]
