"""Starts op_host.py from sources that are in tlbench's binary, and not in files.

The arguments are the op's path and its part, and then each module's name and source. A module may
import those before it.
"""

import sys
import types


def main(path: str, part: str, *sources: str) -> None:
    names = sources[::2]
    for name, source in zip(names, sources[1::2]):  # noqa: B905, for Python 3.9
        module = sys.modules[name] = types.ModuleType(name)
        exec(compile(source, f"<tlbench {name}>", "exec", dont_inherit=True), vars(module))
    loaded = {name: sys.modules.pop(name) for name in names}  # the user's modules may be so named
    sys.argv[1:] = [path]
    loaded["op_host"].main(path, part)


if __name__ == "__main__":
    main(*sys.argv[1:])
