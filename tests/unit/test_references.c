/* The contracts of reference/op.h, for every op. The values themselves are tested in tests/e2e. */
#include "harness/cases/inputs.h"
#include "harness/load/op_lookup.h"
#include "harness/load/suite.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static test_case example_case(const op_spec *op, dtype type, op_pattern pattern) {
    tl_error err;
    test_case c = case_new(op, 1);
    c.dtype = type;
    c.pattern = pattern;
    if (!case_assign(&c, &op->example, ~0U, &err) || !case_complete(&c, &err))
        fail_msg("%s: %s", op->name, err.message);
    return c;
}

static test_case edge_case(const op_spec *op, dtype type, size_t index) {
    tl_error err;
    test_case c = example_case(op, type, PATTERN_SIGNED);
    if (!case_assign(&c, &op->edge_cases.items[index], ~0U, &err) || !case_complete(&c, &err))
        fail_msg("%s, edge case %zu: %s", op->name, index, err.message);
    return c;
}

static int64_t output_elements(const test_case *c) {
    int64_t count = 0;
    FOR_EACH_TENSOR (i, c->op->outputs)
        count += c->tensors[i].count;
    return count;
}

/* Of each output all values, then all scales, then all noise, from calls of `step` rows. */
static double *compute_in_steps(const test_case *c, int64_t step) {
    void *inputs = xmalloc(c->input_bytes);
    tl_error err;
    assert_true(inputs_generate(c, &(input_pins){0}, inputs, &err));
    op_case view = inputs_view(c, inputs);
    double *all = op_alloc(3 * output_elements(c));
    for (int64_t row = 0; row < c->rows; row += step) {
        op_output out[OP_MAX_TENSORS];
        double *start = all;
        for (int slot = 0; slot < c->op->output_count; slot++) {
            int64_t count = c->tensors[c->op->output_order[slot]].count;
            double *at = start + row * (count / c->rows);
            out[slot] =
                (op_output){at, at + count, c->op->def->has_noise ? at + 2 * count : NULL, NULL};
            start += 3 * count;
        }
        c->op->def->compute(&view, row, MIN(row + step, c->rows), out);
    }
    free(inputs);
    return all;
}

static void test_the_split_changes_no_bit(void **state) {
    (void)state;
    size_t count, compared = 0;
    const op_spec *ops = op_catalogue(&count);
    for (const op_spec *op = ops; op < ops + count; op++) {
        for (size_t i = 0; i < op->edge_cases.count; i++) {
            test_case c = edge_case(op, op->default_dtype, i);
            assert_true(op->def->patterns >> c.pattern & 1);
            if (c.flops > 4e6 || c.elements > 300000)
                continue;
            double *whole = compute_in_steps(&c, c.rows), *pieces = compute_in_steps(&c, 7);
            size_t bytes = 3 * (size_t)output_elements(&c) * sizeof(double);
            if (memcmp(whole, pieces, bytes) != 0)
                fail_msg("%s, edge case %zu", op->name, i);
            compared++;
            free(whole);
            free(pieces);
        }
    }
    assert_true(compared > 3 * count);
}

/* Each of these sums would pass 65504 on inputs that were left as drawn. */
static void test_long_sums_stay_finite_in_f16(void **state) {
    (void)state;
    static const char *const CASES[][4] = {
        {"sum_squares", "n", "1000000"},
        {"matvec", "k", "400000", "m"},
        {"dense", "k", "400000", "mn"},
        {"matmul_bias_relu_sum", "k", "512"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        tl_error err;
        test_case c = example_case(op_find(CASES[i][0], &err), DTYPE_F16, PATTERN_POSITIVE);
        assert_true(case_set_text(&c, CASES[i][1], CASES[i][2], &err));
        for (const char *one = CASES[i][3]; one && *one; one++)
            assert_true(case_set_text(&c, (char[]){*one, 0}, "1", &err));
        assert_true(case_complete(&c, &err));
        double *value = compute_in_steps(&c, c.rows);
        assert_true(value[0] > 1000 && value[0] < dtype_largest(DTYPE_F16));
        free(value);
    }
}

/* Whether a quantiser may turn the values {a, b, c, 0, 0, ...} into this f16 scale and codes. */
static bool accepts(const char *name, const float first[3], uint16_t scale, const int codes[3]) {
    tl_error err;
    test_case c = case_new(op_find(name, &err), 1);
    assert_true(case_set_text(&c, "n", "32", &err) && case_complete(&c, &err));
    float x[32] = {first[0], first[1], first[2]};
    bool is_q4 = strcmp(name, "quantize_q4_0") == 0;
    uint8_t block[34] = {scale & 0xFF, scale >> 8};
    for (int j = 0; j < 16; j++) {
        int code = j < 3 ? codes[j] : 0;
        block[2 + j] = (uint8_t)(is_q4 ? 0x80 | (code + 8) : code);
    }
    op_case view = inputs_view(&c, x);
    return c.op->def->accepts(&view, 0, 2, block);
}

enum { F16_ONE = 0x3C00, F16_MINUS = 0x8000 };

static void test_q8_0_may_differ_only_at_a_tie(void **state) {
    (void)state;
    const float x[] = {-127, 2.5F, 2.51F};
    assert_true(accepts("quantize_q8_0", x, F16_ONE, (int[]){-127, 3, 3}));
    assert_true(accepts("quantize_q8_0", x, F16_ONE, (int[]){-127, 2, 3}));
    assert_false(accepts("quantize_q8_0", x, F16_ONE, (int[]){-127, 3, 2}));
    assert_false(accepts("quantize_q8_0", x, F16_ONE, (int[]){-128, 3, 3}));
    assert_false(accepts("quantize_q8_0", x, F16_ONE + 1, (int[]){-127, 3, 3}));
    assert_false(accepts("quantize_q8_0", x, F16_ONE | F16_MINUS, (int[]){127, -3, -3}));
}

static void test_q4_0_may_take_either_of_two_extremes(void **state) {
    (void)state;
    const float tied[] = {-8, 8, 3}, untied[] = {-8, 7.99F, 3};
    assert_true(accepts("quantize_q4_0", tied, F16_ONE, (int[]){-8, 7, 3}));
    assert_true(accepts("quantize_q4_0", tied, F16_ONE | F16_MINUS, (int[]){7, -8, -3}));
    assert_false(accepts("quantize_q4_0", tied, F16_ONE | F16_MINUS, (int[]){-8, 7, 3}));
    assert_false(accepts("quantize_q4_0", tied, F16_ONE, (int[]){-8, -8, 3}));
    assert_false(accepts("quantize_q4_0", untied, F16_ONE | F16_MINUS, (int[]){7, -8, -3}));
}

static void test_a_block_of_zeros_has_a_zero_of_either_sign(void **state) {
    (void)state;
    const float zeros[3] = {0};
    assert_true(accepts("quantize_q4_0", zeros, 0, (int[3]){0}));
    assert_true(accepts("quantize_q4_0", zeros, F16_MINUS, (int[3]){0}));
    assert_false(accepts("quantize_q4_0", zeros, 0, (int[]){-8, 0, 0}));
    assert_false(accepts("quantize_q8_0", zeros, 1, (int[3]){0}));
}

static void test_suite_all_has_every_op_and_dtype_small_and_large(void **state) {
    (void)state;
    arena pool = {0};
    suite all;
    tl_error err;
    if (!suite_load(&pool, "all", 1, &all, &err))
        fail_msg("%s", err.message);
    size_t count;
    const op_spec *ops = op_catalogue(&count);
    for (const op_spec *op = ops; op < ops + count; op++) {
        int found[DTYPE_COUNT][2] = {{0}};
        for (const test_case *c = all.cases.items; c < all.cases.items + all.cases.count; c++)
            if (c->op == op && op->def->patterns >> c->pattern & 1)
                found[c->dtype][c->options.large]++;
        for (int type = 0; type < DTYPE_COUNT; type++)
            if (op->dtypes >> type & 1 && (found[type][false] < 5 || found[type][true] < 1))
                fail_msg("%s in %s has %d small cases and %d large ones", op->name,
                         DTYPES[type].name, found[type][false], found[type][true]);
    }
    free(all.cases.items);
    arena_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_split_changes_no_bit),
        cmocka_unit_test(test_long_sums_stay_finite_in_f16),
        cmocka_unit_test(test_q8_0_may_differ_only_at_a_tie),
        cmocka_unit_test(test_q4_0_may_take_either_of_two_extremes),
        cmocka_unit_test(test_a_block_of_zeros_has_a_zero_of_either_sign),
        cmocka_unit_test(test_suite_all_has_every_op_and_dtype_small_and_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
