#include "tests/unit/support/cases.h"

#include "harness/load/op_lookup.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

test_case case_of(const char *op, const char *sizes, dtype type, op_pattern pattern) {
    arena pool = {0};
    string_list settings = {0};
    tl_error err;
    const op_spec *spec = op_find(op, &err);
    assert_non_null(spec);
    test_case c = case_new(spec, 1);
    c.dtype = type;
    c.pattern = pattern;
    string_split(&pool, sizes, ',', &settings);
    for (size_t i = 0; i < settings.count; i++) {
        const char *setting = settings.items[i];
        size_t length = strcspn(setting, "=");
        if (!case_set_text(&c, arena_copy(&pool, setting, length), setting + length + 1, &err))
            fail_msg("%s", err.message);
    }
    if (!case_complete(&c, &err))
        fail_msg("%s", err.message);
    free(settings.items);
    arena_free(&pool);
    return c;
}
