/* Following a Python file's import statements without running it. */
#pragma once

#include "harness/model/kernel.h"

/* Adds to its hash the modules that it imports, however indirectly, from its own folder, its
 * include folders and PYTHONPATH, and notes whether any imports Triton. Installed packages, and
 * modules whose names are computed, are not seen. */
void python_imports_add(kernel_text *source);
