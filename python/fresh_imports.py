"""Has Python compile the user's own modules from their source. It runs before kernels and ops.

Python trusts a .pyc file if its source has the same size and was written in the same second, which
an edit by a script often is. Installed packages keep their .pyc files, which their installer made.
"""

import importlib.machinery
import os
import types

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
LOADER = importlib.machinery.SourceFileLoader
USUAL_GET_CODE = LOADER.get_code


def get_code(loader: importlib.machinery.SourceFileLoader, name: str) -> "types.CodeType | None":
    path = loader.get_filename(name)
    if path.startswith(STANDARD_LIBRARY) or {"site-packages", "dist-packages"} & {*path.split("/")}:
        return USUAL_GET_CODE(loader, name)
    return loader.source_to_code(loader.get_data(path), path)


LOADER.get_code = get_code  # type: ignore[assignment, method-assign]
