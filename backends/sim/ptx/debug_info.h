/* The names and sizes of the source's variables, from the DWARF that a debug build spells out in
 * its PTX. */
#pragma once

#include "backends/sim/ptx/scanner.h"

/* Starts as {0}. */
typedef struct {
    text abbreviations, entries;
    string_list symbols; /* an address in `entries` is a position in this list, from 1 */
} debug_sections;

/* Reads what follows the directive .section. */
void debug_section_read(scanner *in, debug_sections *sections);
/* Adds to the module's source_variables as far as the sections are sound, and frees them. */
void debug_sections_finish(debug_sections *sections, ptx_module *module);
