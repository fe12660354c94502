/* Judging an output, and the words for what is wrong with it. */
#include "harness/cases/inputs.h"
#include "harness/judge/diagnose.h"
#include "harness/judge/error_location.h"
#include "tests/unit/support/cases.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* A case whose output starts as the reference's. */
typedef struct {
    test_case c;
    void *inputs, *outputs;
    expected reference;
    int tensor;
    int64_t count;
    const double *right;
} rig;

static void put(const rig *r, int64_t index, double value) {
    dtype_store(r->c.tensors[r->tensor].dtype, r->outputs, index, 1, &value);
}

static void put_scaled(const rig *r, double factor) {
    for (int64_t i = 0; i < r->count; i++)
        put(r, i, factor * r->right[i]);
}

static rig *rig_new(const char *op, const char *sizes, dtype type, op_pattern pattern) {
    rig *r = xcalloc(1, sizeof(rig));
    r->c = case_of(op, sizes, type, pattern);
    r->inputs = xmalloc(r->c.input_bytes);
    r->outputs = xmalloc(r->c.output_bytes);
    tl_error err;
    assert_true(inputs_generate(&r->c, &(input_pins){0}, r->inputs, &err));
    assert_true(expected_compute(&r->c, r->inputs, &r->reference, &err));
    r->tensor = r->c.op->output_order[0];
    r->count = r->c.tensors[r->tensor].count;
    r->right = r->reference.tensors[r->tensor].value;
    put_scaled(r, 1);
    return r;
}

static void rig_free(rig *r) {
    expected_free(&r->reference);
    free(r->inputs);
    free(r->outputs);
    free(r);
}

static comparison compare(const rig *r) {
    return compare_outputs(&r->reference, r->outputs, NULL);
}

static bool passes(const rig *r) {
    comparison found = compare(r);
    return comparison_passes(&found);
}

static void assert_diagnosis(const rig *r, const char *cause, const char *words) {
    comparison found = compare(r);
    assert_false(comparison_passes(&found));
    output_view out = output_view_of(&r->reference, r->tensor, r->outputs, NULL);
    result verdict = result_new(&r->c, NULL, NULL);
    diagnose_output(&out, &found, POISON_NAN, &verdict);
    assert_string_equal(cause_format(&verdict.cause).text, cause);
    if (!strstr(text_string(&verdict.reason), words))
        fail_msg("no '%s' in '%s'", words, text_string(&verdict.reason));
    result_free(&verdict);
}

static void test_nan_and_infinity_never_pass_for_a_number(void **state) {
    (void)state;
    const double intruders[] = {NAN, INFINITY, -INFINITY};
    const dtype types[] = {DTYPE_F32, DTYPE_F16, DTYPE_BF16, DTYPE_F64};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        rig *r = rig_new("matvec", "m=5,k=9", types[i / 2], i % 2 ? PATTERN_EXACT : PATTERN_ZEROS);
        assert_true(passes(r));
        for (size_t j = 0; j < COUNT_OF(intruders) * (size_t)r->count; j++) {
            put_scaled(r, 1);
            put(r, (int64_t)j % r->count, intruders[(int64_t)j / r->count]);
            assert_int_equal(compare(r).wrong, 1);
        }
        rig_free(r);
    }
}

static void test_an_expected_nan_must_be_there(void **state) {
    (void)state;
    rig *r = rig_new("add", "n=100", DTYPE_F32, PATTERN_NAN);
    assert_true(passes(r));
    for (int64_t i = 0; i < r->count; i++)
        put(r, i, isnan(r->right[i]) ? 0 : r->right[i]);
    assert_false(passes(r));
    rig_free(r);
}

static void test_one_wrong_element_among_many_is_found(void **state) {
    (void)state;
    const int64_t places[] = {0, 1023, 1024, 32767, 32768, 300006};
    rig *r = rig_new("mul", "n=300007", DTYPE_F32, PATTERN_POSITIVE);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        put(r, places[i], r->right[places[i]] * (1 + 2e-5));
        comparison found = compare(r);
        assert_int_equal(found.wrong, 1);
        assert_int_equal(found.worst, places[i]);
        put(r, places[i], r->right[places[i]] * (1 + 5e-6));
        assert_true(passes(r));
    }
    rig_free(r);
}

static void test_zeros_fail_where_every_value_is_small(void **state) {
    (void)state;
    rig *r = rig_new("softmax", "rows=1,cols=128256", DTYPE_F16, PATTERN_SIGNED);
    assert_true(passes(r));
    assert_false(compare(r).too_weak);
    put_scaled(r, 0);
    assert_diagnosis(r, "wrong", "all zero");
    rig_free(r);
}

static void test_integer_sums_must_match_exactly(void **state) {
    (void)state;
    rig *r = rig_new("sum_squares", "n=1000000", DTYPE_F32, PATTERN_EXACT);
    assert_true(passes(r));
    put(r, 0, r->right[0] - 1);
    assert_false(passes(r));
    rig_free(r);
}

static void test_a_limit_that_accepts_five_percent_is_too_weak(void **state) {
    (void)state;
    rig *r = rig_new("add", "n=10", DTYPE_F32, PATTERN_SIGNED);
    assert_false(compare(r).too_weak);
    r->c.options = (case_options){.has_error = true, .tolerance.error = 0.06};
    assert_true(compare(r).too_weak);
    rig_free(r);
}

static void test_patterns_among_wrong_values_are_named(void **state) {
    (void)state;
    enum { ROWS = 12, COLUMNS = 20 };
    rig *r = rig_new("matmul", "m=12,n=20,k=30", DTYPE_F32, PATTERN_POSITIVE);
    put_scaled(r, 1.01);
    assert_diagnosis(r, "wrong", "constant factor of 1.01");
    put_scaled(r, -1);
    assert_diagnosis(r, "wrong", "sign is flipped");
    for (int64_t i = 0; i < r->count; i++)
        put(r, i % COLUMNS * ROWS + i / COLUMNS, r->right[i]);
    assert_diagnosis(r, "wrong", "transposed");
    for (int64_t i = 0; i < r->count; i++)
        put(r, i, dtype_round(DTYPE_F16, r->right[i]));
    assert_diagnosis(r, "wrong", "f16 or TF32 rounding");
    for (int64_t i = 0; i < r->count; i++)
        put(r, i, r->right[i] * (1 - 2e-4 * (double)(i % 3)));
    assert_diagnosis(r, "wrong", "0.03% too small");
    put_scaled(r, 1);
    ((uint32_t *)r->outputs)[r->count - 1] = poison_inside(DTYPE_F32, POISON_NAN);
    assert_diagnosis(r, "unwritten", "1 of 240 elements never written");
    put(r, r->count - 1, NAN);
    assert_diagnosis(r, "nan", "1 of 240 elements NaN");
    rig_free(r);
}

/* Marks rows [top, bottom) at every `step`th of the columns [left, right). */
typedef struct {
    int64_t top, bottom, left, right, step;
    const char *words;
} area;

static void assert_location(const test_case *c, area a) {
    error_location marked = error_location_new(c, c->op->output_order[0]);
    text words = {0};
    for (int64_t row = a.top; row < a.bottom; row++)
        for (int64_t column = a.left; column < a.right; column += a.step)
            error_location_mark(&marked, row * marked.shape->dims[marked.shape->rank - 1] + column);
    error_location_describe(&marked, &words);
    assert_string_equal(text_string(&words), a.words);
    text_free(&words);
    error_location_free(&marked);
}

static void test_locations_are_told_in_an_authors_terms(void **state) {
    (void)state;
    static const area AREAS[] = {
        {0, 40, 0, 50, 1, "everywhere"},
        {0, 40, 49, 50, 1, "in the last column (49)"},
        {1, 40, 0, 50, 1, "in every row but the first"},
        {0, 40, 48, 50, 1, "in the last 2 columns (48 to 49)"},
        {16, 32, 16, 32, 1, "in one tile: rows 16 to 31, columns 16 to 31"},
        {0, 40, 3, 50, 4, "in the columns with index % 4 == 3"},
        {7, 8, 9, 10, 1, "in row 7, column 9"},
    };
    test_case c = case_of("softmax", "rows=40,cols=50", DTYPE_F32, PATTERN_SIGNED);
    for (size_t i = 0; i < COUNT_OF(AREAS); i++)
        assert_location(&c, AREAS[i]);
    c = case_of("conv2d", "batch=1,height=2,width=5,channels=1,filters=3,kh=1,kw=1,nchw=1",
                DTYPE_F32, PATTERN_SIGNED);
    assert_location(&c, (area){0, 6, 0, 1, 1, "in the first out_w index (0)"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nan_and_infinity_never_pass_for_a_number),
        cmocka_unit_test(test_an_expected_nan_must_be_there),
        cmocka_unit_test(test_one_wrong_element_among_many_is_found),
        cmocka_unit_test(test_zeros_fail_where_every_value_is_small),
        cmocka_unit_test(test_integer_sums_must_match_exactly),
        cmocka_unit_test(test_a_limit_that_accepts_five_percent_is_too_weak),
        cmocka_unit_test(test_patterns_among_wrong_values_are_named),
        cmocka_unit_test(test_locations_are_told_in_an_authors_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
