/* An op that is new to the catalogue has no starter, and still gets a header and a signature. */
#include "harness/draft/signature.h"
#include "harness/draft/starter.h"
#include "harness/load/header.h"
#include "harness/load/header_comment.h"
#include "harness/load/kernel_load.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void expect_empty_starter(const op_spec *model, language which) {
    op_spec unknown = *model;
    op_definition bare = *model->def;
    bare.starter = (op_starter){0};
    unknown.def = &bare;
    unknown.name = "brand_new";
    arena pool = {0};
    text out = {0};
    tl_error err;
    assert_false(starter_write(&(starter){&unknown, which, 1U << model->default_dtype}, &out));
    const char *source = text_finish(&out, &pool), *name = strstr(source, unknown.name);
    assert_non_null(strstr(source, "To be written"));

    /* Under the model's name, the header can be loaded. */
    source = arena_format(&pool, "%.*s%s%s", (int)(name - source), source, model->name,
                          name + strlen(unknown.name));
    int line = 0;
    kernel k = {.name = "starter",
                .source = {.language = which, .path = "starter", .text = source}};
    const char *yaml = header_comment_find(&pool, source, &line);
    const node *header = document_parse(&pool, yaml, k.name, line, &err);
    if (!header || !header_read(&(kernel_loader){.pool = &pool}, header, &k, &err)) {
        fail_msg("%s: %s", model->name, err.message);
        return; /* not reached, which cmocka does not declare */
    }
    assert_int_equal(k.stages[0].arg_count, model->tensor_count + model->param_count);

    signature_file file;
    signatures_read(&pool, which, k.name, source, &file);
    assert_int_equal(file.kernels.count, 1);
    const formal_list *params = &file.kernels.items[0].params;
    assert_int_equal(params->count, k.stages[0].arg_count);
    for (size_t i = 0; i < params->count; i++)
        assert_string_equal(params->items[i].name, k.stages[0].args[i].source);
    signatures_free(&file);
    arena_free(&pool);
}

static void header_and_signature_agree(void **state) {
    (void)state;
    size_t count = 0;
    const op_spec *ops = op_catalogue(&count);
    for (size_t i = 0; i < count; i++)
        for (language which = LANGUAGE_PORTABLE; which <= LANGUAGE_GLSL; which++)
            expect_empty_starter(&ops[i], which);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(header_and_signature_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
