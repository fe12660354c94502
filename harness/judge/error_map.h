/* A coarse picture of where an output is wrong. Its columns are the last dimension, and its rows
 * all the others. docs/reports.md describes the JSON. */
#pragma once

#include "harness/model/case.h"

typedef enum { FAULT_WRONG, FAULT_NOT_FINITE, FAULT_UNWRITTEN, FAULT_COUNT } element_fault;

typedef struct {
    const test_case *c;
    int tensor;
    int64_t rows, columns;           /* of elements */
    int64_t cell_rows, cell_columns; /* elements in a cell: powers of two, as tiles are */
    int64_t height, width;           /* in cells */
    int64_t (*counts)[FAULT_COUNT];
} error_map;

error_map error_map_new(const test_case *c, int tensor);
void error_map_mark(error_map *map, int64_t index, element_fault fault);
void error_map_write(const error_map *map, text *json);
void error_map_free(error_map *map);
