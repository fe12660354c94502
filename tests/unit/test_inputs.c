/* A seed gives the same inputs, bit for bit, however they are drawn. */
#include "harness/cases/input_digest.h"
#include "harness/cases/inputs.h"
#include "harness/cases/sparse_inputs.h"
#include "tests/unit/support/cases.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static const uint64_t GOLDEN = 0x1DC357480ECBB408;

static void *draw(const test_case *c, input_pins pins) {
    void *memory = xcalloc(c->input_bytes, 1);
    tl_error err;
    assert_true(inputs_generate(c, &pins, memory, &err));
    return memory;
}

static digest digest_of(const test_case *c) {
    void *memory = draw(c, (input_pins){0});
    digest sum = inputs_digest(c, memory);
    free(memory);
    return sum;
}

/* Of cases that are large enough to be split among threads. */
static uint64_t digest_of_every_pattern(void) {
    digest all = {0};
    for (op_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        test_case c =
            case_of("matvec", "m=101,k=1003", pattern % 2 ? DTYPE_F32 : DTYPE_F16, pattern);
        digest one = digest_of(&c);
        digest_add(&all, &one, sizeof(one));
    }
    return all.low;
}

/* A process starts its threads once, so this test comes first and draws in children. */
static void test_any_thread_count_gives_the_golden_inputs(void **state) {
    (void)state;
    static const char *const COUNTS[] = {"1", "2", "7"};
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++) {
        uint64_t found = 0;
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        pid_t child = fork();
        if (child == 0) {
            setenv("TLBENCH_THREADS", COUNTS[i], 1);
            found = digest_of_every_pattern();
            _exit(write(ends[1], &found, sizeof(found)) != sizeof(found));
        }
        close(ends[1]);
        assert_int_equal(read(ends[0], &found, sizeof(found)), sizeof(found));
        close(ends[0]);
        assert_int_equal(waitpid(child, NULL, 0), child);
        if (found != GOLDEN)
            fail_msg("%s threads gave 0x%" PRIX64, COUNTS[i], found);
    }
}

static void test_the_seed_changes_the_inputs_and_an_option_does_not(void **state) {
    (void)state;
    test_case c = case_of("rmsnorm", "rows=3,cols=50", DTYPE_F32, PATTERN_SIGNED);
    test_case other = case_of("rmsnorm", "rows=3,cols=50,eps=0.5", DTYPE_F32, PATTERN_SIGNED);
    assert_true(digest_equal(digest_of(&c), digest_of(&other)));
    other.seed++;
    assert_false(digest_equal(digest_of(&c), digest_of(&other)));
}

static void test_a_pin_fixes_one_input_alone(void **state) {
    (void)state;
    test_case c = case_of("add", "n=2000", DTYPE_F32, PATTERN_NORMAL);
    char *plain = draw(&c, (input_pins){0}),
         *pinned = draw(&c, (input_pins){.pinned = 2, .values = {0, 1.5}});
    assert_memory_equal(plain, pinned, c.tensors[0].bytes);
    for (int64_t i = 0; i < c.tensors[1].count; i++)
        assert_true(dtype_get(DTYPE_F32, pinned + c.tensors[1].input_offset, i) == 1.5);
    free(plain);
    free(pinned);
}

static void test_masking_leaves_every_row_a_value(void **state) {
    (void)state;
    enum { ROWS = 500, COLUMNS = 7 };
    test_case c = case_of("softmax", "rows=500,cols=7", DTYPE_F32, PATTERN_MASKED);
    float *x = draw(&c, (input_pins){0});
    int masked = 0;
    for (int row = 0; row < ROWS; row++) {
        int before = masked;
        for (int column = 0; column < COLUMNS; column++)
            masked += x[row * COLUMNS + column] == -INFINITY;
        assert_in_range(masked - before, 0, COLUMNS - 1);
    }
    assert_true(masked > ROWS * COLUMNS / 2);
    free(x);
}

static void test_exact_sums_fit_bf16_in_any_order(void **state) {
    (void)state;
    enum { ROWS = 200, TERMS = 4096 };
    test_case c = case_of("matvec", "m=200,k=4096", DTYPE_BF16, PATTERN_EXACT);
    char *memory = draw(&c, (input_pins){0});
    for (int64_t row = 0; row < ROWS; row++) {
        double total = 0;
        for (int64_t i = 0; i < TERMS; i++)
            total += fabs(dtype_get(DTYPE_BF16, memory, row * TERMS + i) *
                          dtype_get(DTYPE_BF16, memory + c.tensors[1].input_offset, i));
        assert_true(total == floor(total) && total > 0 && total <= 256);
    }
    free(memory);
}

static void test_amending_gives_the_bytes_of_a_whole_draw(void **state) {
    (void)state;
    const input_changes steps[] = {{.stretches = {{70, 90}}},
                                   {.stretches = {{70, 90}, {3, 5}}},
                                   {.stretches = {{0, 11 * 33}, {3, 5}}}};
    for (op_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        test_case c = case_of("matvec", "m=11,k=33", DTYPE_F16, pattern);
        input_changes held = {0};
        input_pins pins = {0};
        void *amended = draw(&c, pins), *whole = draw(&c, pins);
        tl_error err;
        for (size_t i = 0; i < COUNT_OF(steps); held = steps[i++]) {
            assert_true(inputs_can_amend(&c, &held, &steps[i]));
            assert_true(inputs_amend(&c, &pins, &held, &steps[i], amended, &err));
            assert_true(inputs_generate_changed(&c, &pins, &steps[i], whole, &err));
            assert_memory_equal(amended, whole, c.input_bytes);
        }
        assert_false(inputs_can_amend(&c, &held, &steps[0]));
        free(amended);
        free(whole);
    }
}

/* Backwards, so that nothing is there that a page could lean on. */
static void test_pages_drawn_alone_are_those_of_a_whole_draw(void **state) {
    (void)state;
    size_t count;
    const op_spec *ops = op_catalogue(&count);
    for (const op_spec *op = ops; op < ops + count; op++) {
        test_case c = case_new(op, 1);
        tl_error err;
        assert_true(case_assign(&c, &op->example, ~0U, &err) && case_complete(&c, &err));
        assert_int_equal(inputs_can_be_sparse(&c), !op->def->forward);
        if (op->def->forward) /* its saved inputs follow from all the others */
            continue;
        const input_pins pins = {0};
        char *whole = draw(&c, pins), *pieces = xcalloc(c.input_bytes, 1);
        sparse_inputs in = sparse_inputs_new(&c, &pins, pieces);
        for (int i = op->tensor_count; i-- > 0;)
            for (size_t page = CEIL_DIV(c.tensors[i].bytes, SPARSE_PAGE);
                 op->inputs & TENSOR_BIT(i) && page-- > 0;)
                sparse_inputs_draw(&in, i, page);
        if (memcmp(whole, pieces, c.input_bytes) != 0)
            fail_msg("%s", op->name);
        sparse_inputs_free(&in);
        free(whole);
        free(pieces);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_thread_count_gives_the_golden_inputs),
        cmocka_unit_test(test_the_seed_changes_the_inputs_and_an_option_does_not),
        cmocka_unit_test(test_amending_gives_the_bytes_of_a_whole_draw),
        cmocka_unit_test(test_pages_drawn_alone_are_those_of_a_whole_draw),
        cmocka_unit_test(test_a_pin_fixes_one_input_alone),
        cmocka_unit_test(test_masking_leaves_every_row_a_value),
        cmocka_unit_test(test_exact_sums_fit_bf16_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
