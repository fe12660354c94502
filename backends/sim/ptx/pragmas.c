/* The pragmas through which a front end tells of the source. */
#include "backends/sim/ptx/parser.h"

#include <stdlib.h>

static uint32_t number_at(const string_list *words, size_t position) {
    return (uint32_t)strtoul(words->items[position], NULL, 10);
}

static void note_array(ptx_module *module, const string_list *words) {
    source_variable array = {words->items[1], words->items[2],
                             .element_bytes = number_at(words, 3)};
    for (size_t i = 4; i < words->count; i++)
        shape_add_dimension(&array.shape, number_at(words, i));
    ARENA_PUSH(&module->pool, &module->source_variables, array);
}

static uint64_t key_of_use(ptx_position line, const char *array) {
    return key_of_pair((uint64_t)line.file << 32 | line.line, key_of_string(array));
}

/* The map counts from 1. */
static void note_subscripts(ptx_module *module, const string_list *words) {
    ptx_position line = {number_at(words, 1), .line = number_at(words, 2)};
    uint64_t *least = number_map_place(&module->subscripts, key_of_use(line, words->items[3]));
    *least = MIN(*least - 1, number_at(words, 4)) + 1;
}

uint64_t ptx_subscripts_on_line(const ptx_module *module, ptx_position line, const char *array) {
    uint64_t least = number_map_get(&module->subscripts, key_of_use(line, array));
    return least ? least - 1 : 0;
}

void parser_read_pragma(parser *p) {
    ptx_module *module = p->module;
    ptx_operand pragmas = scanner_operands(&p->in, ';');
    string_list words = {0};
    if (pragmas.count && pragmas.items[0].form == WRITTEN_STRING)
        string_split(&module->pool, pragmas.items[0].name, ' ', &words);
    if (words.count >= 4 && string_equal(words.items[0], "sim.array"))
        note_array(module, &words);
    if (words.count == 5 && string_equal(words.items[0], "sim.subscripts"))
        note_subscripts(module, &words);
    if (words.count == 2 && string_equal(words.items[0], "sim.lanes") &&
        (string_equal(words.items[1], "8") || string_equal(words.items[1], "16")))
        module->lanes = (int)strtol(words.items[1], NULL, 10);
    if (words.count == 2 && string_equal(words.items[0], "sim.library"))
        ARENA_PUSH(&module->pool, &module->library_files,
                   (uint32_t)strtoul(words.items[1], NULL, 10));
    free(words.items);
}
