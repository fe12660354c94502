/* The cases that `check` makes for a kernel. */
#include "base/file.h"
#include "harness/cases/shapes.h"
#include "harness/load/kernel_load.h"
#include "harness/model/job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const device_info DEVICE = {.backend = "opencl",
                                   .languages = LANGUAGE_BIT(LANGUAGE_OPENCL),
                                   .compute_units = 4,
                                   .max_local = 1024,
                                   .max_groups = {65535, 65535, 65535}};

typedef struct {
    arena pool;
    const kernel *k;
    case_list cases;
    text notes;
    tl_error err;
} rig;

static int open_rig(void **state) {
    *state = xcalloc(1, sizeof(rig));
    return 0;
}

static int close_rig(void **state) {
    rig *r = *state;
    free(r->cases.items);
    text_free(&r->notes);
    arena_free(&r->pool);
    free(r);
    return 0;
}

static void load(rig *r, const char *header, const char *code) {
    const char *folder = folder_create_temporary(&r->pool, &r->err);
    assert_non_null(folder);
    const char *path = path_join(&r->pool, folder, "kernel.cl");
    const char *source = arena_format(&r->pool, "/* tlbench\n%s\n*/\n%s\n", header, code);
    kernel_list loaded = {0};
    bool ok = file_write_atomic(path, source, strlen(source), 0600, &r->err) &&
              kernels_load(&(kernel_loader){.pool = &r->pool}, path, &loaded, &r->err);
    folder_remove(folder);
    if (ok)
        r->k = loaded.items[0];
    else
        fail_msg("%s", r->err.message);
    free(loaded.items);
}

static bool generate(rig *r, check_effort effort, uint64_t seed) {
    shape_request request = {.k = r->k,
                             .device = &DEVICE,
                             .fixed = case_new(r->k->op, seed),
                             .dtypes = r->k->dtypes,
                             .effort = effort};
    r->cases.count = 0;
    return shapes_generate(&request, &r->cases, &r->notes, &r->err);
}

static void load_and_generate(rig *r, const char *header, const char *code) {
    load(r, header, code);
    assert_true(generate(r, EFFORT_NORMAL, 1));
    if (r->cases.count < 200)
        fail_msg("%zu cases for %s", r->cases.count, header);
    for (size_t i = 0; i < r->cases.count; i++)
        assert_true(kernel_admits(r->k, &r->cases.items[i], &DEVICE, &r->err));
}

static const expr *resolve(void *context, const char *name, tl_error *err) {
    rig *r = context;
    (void)err;
    return expr_variable(&r->pool, op_variable_index(r->k->op, name));
}

/* The cases with one of `patterns` for which `condition` holds. */
static size_t count_cases(rig *r, unsigned patterns, const char *condition) {
    const expr *e = expr_parse(&(expr_names){&r->pool, resolve, r}, condition, NULL, &r->err);
    size_t count = 0;
    assert_non_null(e);
    for (const test_case *c = r->cases.items; c < r->cases.items + r->cases.count; c++) {
        number variables[VARIABLE_COUNT], value;
        case_variables(c, &DEVICE, variables);
        assert_true(expr_eval(e, variables, &value, &r->err));
        count += patterns >> c->pattern & 1 && value.integer;
    }
    return count;
}

static void assert_covers(rig *r, unsigned patterns, const char *condition) {
    if (!count_cases(r, patterns, condition))
        fail_msg("no case with %s", condition);
}

static void test_every_octave_is_covered_whatever_the_seed(void **state) {
    rig *r = *state;
    load(r, "op: softmax\ndtype: [f32, f16, bf16]\nargs: x, y, cols\ngroups: rows", "");
    for (uint64_t seed = 1; seed <= 5; seed++) {
        assert_true(generate(r, EFFORT_NORMAL, seed));
        for (int low = 16; low < 65536; low *= 2) {
            const char *octave =
                arena_format(&r->pool, "rows > 1 && cols > %d && cols < %d", low, 2 * low);
            for (int parity = 0; parity < 2; parity++)
                assert_covers(
                    r, OP_PLAIN_PATTERNS,
                    arena_format(&r->pool, "is_f16 && %s && cols %% 2 == %d", octave, parity));
            assert_covers(r, OP_PATTERN(SHIFTED), octave);
            assert_covers(r, OP_PATTERN(MASKED), octave);
        }
        assert_covers(r, OP_PLAIN_PATTERNS, "is_bf16 && rows > 65535");
        assert_covers(r, OP_PLAIN_PATTERNS, "is_bf16 && cols == 128256");
    }
}

static void test_awkward_requirements_are_solved(void **state) {
    static const char *const HEADERS[] = {
        "op: attention\nargs: o\ngroups: 1\nrequire: dim == 128 && q_len % 256 == 0",
        "op: matmul\nargs: c\ngroups: 1\nrequire: m % 256 == 0 && n == 3 * k && k % 7 == 2",
        "op: matmul\nargs: c\ngroups: 1\nrequire: m * n == 64 && k > 1000 && trans_b == 1",
        "op: rope\nargs: y\ngroups: 1\nrequire: pow2(dim) == dim && theta == 500000.0",
        "op: conv2d\nargs: y\ngroups: 1\nrequire: kh == 3 && kw == 3 && out_w % 14 == 0",
    };
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        load_and_generate(*state, HEADERS[i], "");
}

static void test_an_impossible_requirement_is_named(void **state) {
    rig *r = *state;
    load(r, "op: add\nargs: y\ngroups: 1\nrequire: n % 2 == 1 && n % 4 == 0", "");
    assert_false(generate(r, EFFORT_NORMAL, 1));
    assert_int_equal(r->err.kind, ERROR_UNSUPPORTED);
    assert_non_null(strstr(r->err.message, "n % 4 == 0"));
}

static void test_only_named_options_vary_and_they_are_crossed(void **state) {
    rig *r = *state;
    load_and_generate(r, "op: matmul\nargs: c, trans_a, batch\ngroups: 1", "");
    assert_int_equal(count_cases(r, ~0U, "trans_b"), 0);
    assert_covers(r, ~0U, "trans_a && batch > 1 && m == 1");
    assert_covers(r, ~0U, "trans_a && batch == 1");
    assert_covers(r, ~0U, "trans_a == 0 && batch > 1");
}

static void test_a_few_of_many_sizes_are_large_together(void **state) {
    rig *r = *state;
    load_and_generate(r, "op: attention\nargs: o, causal, kv_heads\ngroups: 1", "");
    assert_covers(r, ~0U, "q_len > 128 && kv_len > 128 && dim > 128");
    load_and_generate(r, "op: conv2d\nargs: y\ngroups: 1", "");
    assert_covers(r, ~0U, "channels > 128 && filters > 128");
    assert_covers(r, ~0U, "height > 128 && width > 128");
}

static void test_shapes_that_feed_macros_share_a_dozen_builds(void **state) {
    rig *r = *state;
    load_and_generate(r, "op: rmsnorm\nargs: y\ngroups: rows\ndefine: {COLS: cols}", "");
    integer_list widths = {0};
    for (size_t i = 0; i < r->cases.count; i++) {
        int64_t cols = r->cases.items[i].params[1].integer;
        bool known = false;
        for (size_t j = 0; j < widths.count; j++)
            known |= widths.items[j] == cols;
        if (!known)
            ARRAY_PUSH(&widths, cols);
    }
    free(widths.items);
    assert_in_range(widths.count, 8, 12);
    assert_covers(r, ~0U, "cols > 1 && cols % 2 == 1");
    assert_covers(r, ~0U, "cols % 8 == 0 && cols % 16 != 0");
    assert_covers(r, ~0U, "cols >= 768 && cols % 256 == 0");
    assert_non_null(strstr(text_string(&r->notes), "share 12 builds"));
}

static void test_the_sources_constants_are_tried(void **state) {
    rig *r = *state;
    load_and_generate(r, "op: matmul\nargs: c\ngroups: 1",
                      "#define TILE 1234\n// n > 3333\nif (M >= 170 && 500u < k) x = 2222.5;");
    assert_covers(r, ~0U, "n == 1233");
    assert_covers(r, ~0U, "m == 169");
    assert_covers(r, ~0U, "m > 170 && m < 173 && k > 500 && k < 503");
    assert_int_equal(count_cases(r, ~0U, "n == 3333 || n == 2222"), 0);
}

static void test_a_capped_grid_is_passed_or_noted(void **state) {
    rig *r = *state;
    load_and_generate(r, "op: add\nargs: y\ngroups: min(cdiv(n, 256), max_groups)", "");
    assert_int_equal(count_cases(r, ~0U, "n > 65535 * 256"), 1);
    assert_int_equal(r->notes.length, 0);
    load_and_generate(r, "op: add\nargs: y\ngroups: min(cdiv(n, 4096), max_groups)", "");
    assert_non_null(strstr(text_string(&r->notes), "past the cap on its grid"));
}

static void test_very_long_sums_are_exact(void **state) {
    rig *r = *state;
    load_and_generate(r, "op: sum_squares\nargs: y\ngroups: 1", "if (n > 900000)");
    assert_covers(r, OP_PATTERN(EXACT), "n == 900001");
    assert_int_equal(count_cases(r, ~OP_PATTERN(EXACT), "n > 262144"), 0);
}

static void test_a_sanitizer_gets_few_cases_that_can_race(void **state) {
    rig *r = *state;
    load(r, "op: matmul\nargs: c\ngroups: 1", "");
    for (uint64_t seed = 1; seed <= 5; seed++) {
        assert_true(generate(r, EFFORT_SANITIZE, seed));
        assert_in_range(r->cases.count, 9, 12);
        assert_covers(r, ~0U, "k > 256 && m > 1 && n > 1");
        assert_covers(r, ~0U, "min(min(m, n), k) > 16");
    }
}

static void test_only_thorough_passes_32_bits_and_alignment(void **state) {
    rig *r = *state;
    load_and_generate(r, "op: matvec\nargs: y\ngroups: m", "");
    assert_int_equal(count_cases(r, ~0U, "m * k > 2147483648"), 0);
    assert_true(generate(r, EFFORT_THOROUGH, 1));
    assert_covers(r, ~0U, "m * k > 2147483648");
    size_t unaligned = 0;
    for (size_t i = 0; i < r->cases.count; i++)
        unaligned += r->cases.items[i].options.unaligned;
    assert_true(unaligned > 100);
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, open_rig, close_rig)

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_every_octave_is_covered_whatever_the_seed),
        RIG_TEST(test_awkward_requirements_are_solved),
        RIG_TEST(test_an_impossible_requirement_is_named),
        RIG_TEST(test_only_named_options_vary_and_they_are_crossed),
        RIG_TEST(test_a_few_of_many_sizes_are_large_together),
        RIG_TEST(test_shapes_that_feed_macros_share_a_dozen_builds),
        RIG_TEST(test_the_sources_constants_are_tried),
        RIG_TEST(test_a_capped_grid_is_passed_or_noted),
        RIG_TEST(test_very_long_sums_are_exact),
        RIG_TEST(test_a_sanitizer_gets_few_cases_that_can_race),
        RIG_TEST(test_only_thorough_passes_32_bits_and_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
