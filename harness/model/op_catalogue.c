/* The built-in ops. */
#include "harness/model/op.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

extern const op_definition *const OP_DEFINITIONS[];

static struct {
    arena pool;
    op_spec *ops;
    size_t count;
} catalogue;

static void load_catalogue(void) {
    while (OP_DEFINITIONS[catalogue.count])
        catalogue.count++;
    catalogue.ops = arena_alloc(&catalogue.pool, catalogue.count, sizeof(op_spec));
    for (size_t i = 0; i < catalogue.count; i++) {
        tl_error err;
        if (op_spec_parse(&catalogue.pool, OP_DEFINITIONS[i], &catalogue.ops[i], &err))
            continue;
        /* A built-in definition is part of the program, so a mistake in it ends the program. */
        fprintf(stderr, "tlbench: the op %s is ill defined: %s\n", OP_DEFINITIONS[i]->name,
                err.message);
        _exit(3);
    }
}

const op_spec *op_catalogue(size_t *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_catalogue);
    *count = catalogue.count;
    return catalogue.ops;
}

const op_spec *op_builtin(const char *name) {
    size_t count = 0;
    const op_spec *ops = op_catalogue(&count);
    for (size_t i = 0; i < count; i++)
        if (string_equal(ops[i].name, name))
            return &ops[i];
    return NULL;
}
