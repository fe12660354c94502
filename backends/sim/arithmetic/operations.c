/* Chooses among the builds of the files lanes_*.c. */
#include "backends/sim/arithmetic/operations.h"

#include "backends/sim/arithmetic/rows.h"
#include "base/host.h"
#include "base/number_map.h"

#ifdef __x86_64__
#define BEST(name) (host_uses_avx2() ? name##_avx2 : name##_base)
#else
#define BEST(name) name##_base
#endif

#define EACH_TABLE(X)                                                                              \
    X(INTEGER_OPERATIONS) X(BIT_OPERATIONS) X(REAL_OPERATIONS) X(HALF_OPERATIONS) X(CONVERSIONS)
#define X(name) extern const lanewise_operation name##_base[], name##_avx2[];
EACH_TABLE(X)
#undef X
extern const row_functions ROW_FUNCTIONS_base, ROW_FUNCTIONS_avx2;

const row_functions *row_functions_here(void) {
    return BEST(&ROW_FUNCTIONS);
}

static void index_operations(number_map *index) {
#define X(name) BEST(name),
    const lanewise_operation *const tables[] = {EACH_TABLE(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const lanewise_operation *operation = tables[i]; operation->name; operation++)
            *number_map_place(index, key_of_string(operation->name)) = (uintptr_t)operation;
}

const lanewise_operation *lanewise_operation_named(const char *name) {
    static number_map index;
    if (!index.count)
        index_operations(&index);
    return (const lanewise_operation *)(uintptr_t)number_map_get(&index, key_of_string(name));
}
