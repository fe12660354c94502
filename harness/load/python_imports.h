/* Following a Python file's import statements without running it. */
#pragma once

#include "harness/model/kernel.h"

/* Adds the modules that it imports, however indirectly, from its own folder, its include folders
 * and PYTHONPATH. Installed packages, and modules whose names are computed, are not seen. */
void python_imports_add(const kernel_text *source, digest *sum);
