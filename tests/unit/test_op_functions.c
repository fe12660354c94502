/* A built-in op's verify, unused, structure and count_work, which run in the harness's process. */
#include "harness/cases/inputs.h"
#include "harness/cases/unused.h"
#include "harness/judge/verify.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { X, LENS, AT };
enum { ROWS = 40, COLS = 50 };

static int64_t read_row(const op_case *c, int64_t row, double *x) {
    double length = 0;
    op_read(c, LENS, row, 1, &length);
    op_read(c, X, row * COLS, COLS, x);
    return (int64_t)length;
}

static int64_t first_largest(const double *x, int64_t length) {
    int64_t best = 0;
    for (int64_t i = 1; i < length; i++)
        best = x[i] > x[best] ? i : best;
    return best;
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *at) {
    double x[COLS];
    for (int64_t row = first; row < end; row++)
        at->value[row - first] = (double)first_largest(x, read_row(c, row, x));
}

static void verify(const op_case *c, int64_t first, int64_t end, const op_answer *at) {
    double x[COLS];
    for (int64_t row = first; row < end; row++) {
        int64_t length = read_row(c, row, x), index = (int64_t)at->value[row - first];
        at->right[row - first] =
            index >= 0 && index < length && x[index] == x[first_largest(x, length)];
    }
}

static void accept_all(const op_case *c, int64_t first, int64_t end, const op_answer *at) {
    (void)c;
    memset(at->right, true, (size_t)(end - first));
}

static void mark_tails(const op_case *c, int input, bool *unused) {
    double x[COLS];
    for (int64_t row = 0; input == X && row < ROWS; row++)
        for (int64_t i = read_row(c, row, x); i < COLS; i++)
            unused[row * COLS + i] = true;
}

static void count_work(const op_case *c, op_work *work) {
    double x[COLS];
    for (int64_t row = 0; row < ROWS; row++)
        work->flops += (double)read_row(c, row, x);
}

static op_definition argmax = {
    .name = "argmax",
    .dtypes = "f32",
    .inputs = {{.name = "x", .shape = "40, 50"},
               {.name = "lens", .shape = "40", .dtype = "i32", .structure = "lengths(1, 50)"}},
    .outputs = {{.name = "at", .shape = "40", .dtype = "i32", .verified = true}},
    .flops = "0",
    .patterns = OP_PATTERN(SATURATED),
    .example = "",
    .rows = "40",
    .compute = compute,
    .verify = verify,
    .unused = mark_tails,
    .count_work = count_work,
};

static void test_a_case_from_its_inputs_to_its_verdict(void **state) {
    (void)state;
    static arena pool;
    static op_spec op;
    tl_error err;
    assert_true(op_spec_parse(&pool, &argmax, &op, &err));
    test_case c = case_new(&op, 1);
    assert_true(case_complete(&c, &err));
    char *inputs = xmalloc(c.input_bytes);
    const int32_t *lens = (void *)(inputs + c.tensors[LENS].input_offset);
    unused_elements unused;
    expected reference;
    op_work work;
    assert_true(inputs_generate(&c, &(input_pins){0}, inputs, &err));
    assert_true(unused_poison(&c, 0, false, inputs, &unused, &err));
    assert_true(unused_count_work(&c, &unused, inputs, &work, &err));
    assert_true(expected_compute(&c, unused.usable, &reference, &err));

    int32_t last[ROWS], used = 0;
    for (int row = 0; row < ROWS; row++) {
        last[row] = lens[row] - 1, used += lens[row];
        for (int i = 0; i < COLS; i++)
            assert_int_equal(!!isnan(dtype_get(DTYPE_F32, inputs, row * COLS + i)), i >= lens[row]);
    }
    assert_true(work.flops == used && work.bytes == 4 * (used + 2 * ROWS));

    comparison found;
    assert_true(verify_outputs(&reference, last, true, &found, &err));
    assert_true(comparison_passes(&found) && !found.too_weak);
    last[7]++;
    assert_true(verify_outputs(&reference, last, true, &found, &err));
    assert_true(found.tensor == AT && found.wrong == 1 && found.worst == 7);
    argmax.verify = accept_all;
    assert_true(verify_outputs(&reference, last, true, &found, &err));
    assert_true(found.too_weak);
    expected_free(&reference);
    unused_free(&unused);
    free(inputs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_case_from_its_inputs_to_its_verdict)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
