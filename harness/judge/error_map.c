#include "harness/judge/error_map.h"

#include "base/json.h"

#include <stdlib.h>

enum { MOST_HEIGHT = 32, MOST_WIDTH = 64 };

static int64_t cell_size(int64_t elements, int64_t most_cells) {
    int64_t size = 1;
    while (CEIL_DIV(elements, size) > most_cells)
        size *= 2;
    return size;
}

error_map error_map_new(const test_case *c, int tensor) {
    const tensor_shape *shape = &c->tensors[tensor];
    error_map map = {.c = c, .tensor = tensor, .columns = shape->dims[shape->rank - 1]};
    map.rows = shape->count / map.columns;
    map.cell_rows = cell_size(map.rows, MOST_HEIGHT);
    map.cell_columns = cell_size(map.columns, MOST_WIDTH);
    map.height = CEIL_DIV(map.rows, map.cell_rows);
    map.width = CEIL_DIV(map.columns, map.cell_columns);
    map.counts = xcalloc((size_t)(map.height * map.width), sizeof(*map.counts));
    return map;
}

void error_map_mark(error_map *map, int64_t index, element_fault fault) {
    int64_t row = index / map->columns / map->cell_rows;
    map->counts[row * map->width + index % map->columns / map->cell_columns][fault]++;
}

/* The commonest fault, as a capital if no element of the cell is right. */
static char cell_letter(const error_map *map, int64_t row, int64_t column) {
    const int64_t *counts = map->counts[row * map->width + column];
    int64_t elements = MIN(map->cell_rows, map->rows - row * map->cell_rows) *
                       MIN(map->cell_columns, map->columns - column * map->cell_columns);
    int64_t wrong = 0;
    int commonest = 0;
    for (int fault = 0; fault < FAULT_COUNT; fault++) {
        wrong += counts[fault];
        commonest = counts[fault] > counts[commonest] ? fault : commonest;
    }
    return wrong ? (wrong == elements ? "XNU" : "xnu")[commonest] : '.';
}

void error_map_write(const error_map *map, text *json) {
    const tensor_shape *shape = &map->c->tensors[map->tensor];
    json_t *dims = json_array(), *cells = json_array();
    for (int d = 0; d < shape->rank; d++)
        json_array_append_new(dims, json_integer(shape->dims[d]));
    for (int64_t row = 0; row < map->height; row++) {
        char line[MOST_WIDTH + 1] = {0};
        for (int64_t column = 0; column < map->width; column++)
            line[column] = cell_letter(map, row, column);
        json_array_append_new(cells, json_string(line));
    }
    json_t *value =
        json_pack("{so so s[II] so}", "tensor",
                  json_text(map->c->op->tensors[map->tensor].def->name), "shape", dims, "cell",
                  (json_int_t)map->cell_rows, (json_int_t)map->cell_columns, "cells", cells);
    json_append(json, value, JSON_COMPACT);
    json_decref(value);
}

void error_map_free(error_map *map) {
    free(map->counts);
}
