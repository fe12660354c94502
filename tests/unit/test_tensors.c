/* The places of strided elements, and every reference on sizes of 0. */
#include "harness/cases/inputs.h"
#include "harness/judge/expected.h"
#include "harness/model/strides.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { RANK = 3, LARGEST_STRIDE = 13, ROOM = 128, GAP = -1 };
static const int64_t DIMS[RANK] = {2, 3, 2};
enum { COUNT = 2 * 3 * 2 };

static int64_t place_of(const int64_t *strides, int64_t index) {
    return index / 6 * strides[0] + index / 2 % 3 * strides[1] + index % 2 * strides[2];
}

static void check_layout(const strided *t, const int64_t *strides) {
    int32_t packed[COUNT], image[ROOM], gathered[COUNT];
    for (int i = 0; i < ROOM; i++)
        image[i] = GAP;
    for (int i = 0; i < COUNT; i++)
        packed[i] = i;
    strided_repeat(t, packed);
    strided_scatter(t, packed, image);
    strided_gather(t, image, gathered);
    assert_memory_equal(gathered, packed, sizeof(packed));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(image[place_of(strides, i)], packed[i]);
    int64_t places = place_of(strides, COUNT - 1) + 1;
    assert_int_equal(strided_image_bytes(t), (size_t)places * sizeof(int32_t));
    for (int64_t place = 0; place < places; place++)
        assert_int_equal(strided_index_at(t, place), image[place]);
}

static void test_every_small_layout_keeps_its_elements_apart(void **state) {
    (void)state;
    int accepted = 0;
    for (int i = 0; i < LARGEST_STRIDE * LARGEST_STRIDE * LARGEST_STRIDE; i++) {
        const int64_t strides[RANK] = {i % LARGEST_STRIDE, i / LARGEST_STRIDE % LARGEST_STRIDE,
                                       i / LARGEST_STRIDE / LARGEST_STRIDE};
        strided t = strided_new(RANK, DIMS, strides, 32);
        if (!strided_overlaps(&t))
            check_layout(&t, strides), accepted++;
    }
    assert_true(accepted > 500);
}

static void test_rows_of_nibbles_move_as_bytes(void **state) {
    (void)state;
    const unsigned char packed[] = {1, 2, 3, 4}, wanted[] = {1, 2, 0, 3, 4};
    unsigned char image[sizeof(wanted)] = {0};
    strided t = strided_new(2, (int64_t[]){2, 4}, (int64_t[]){6, 1}, 4);
    assert_int_equal(strided_image_bytes(&t), sizeof(wanted));
    strided_scatter(&t, packed, image);
    assert_memory_equal(image, wanted, sizeof(wanted));
}

/* An op may plant them, as for the log-sum-exp of no keys, and then they may come out again. */
static bool has_infinite_input(const test_case *c, const char *inputs) {
    bool found = false;
    FOR_EACH_TENSOR (tensor, c->op->inputs)
        for (int64_t i = 0; i < c->tensors[tensor].count; i++)
            found |= isinf(dtype_get(c->tensors[tensor].dtype,
                                     inputs + c->tensors[tensor].input_offset, i)) != 0;
    return found;
}

/* Whether the op allows the case. */
static bool check_reference(test_case c) {
    tl_error err;
    if (!case_complete(&c, &err))
        return false;
    void *inputs = xmalloc(c.input_bytes);
    expected e;
    assert_true(inputs_generate(&c, &(input_pins){0}, inputs, &err));
    assert_true(expected_compute(&c, inputs, &e, &err));
    bool may_be_infinite = has_infinite_input(&c, inputs);
    FOR_EACH_TENSOR (tensor, c.op->outputs)
        for (int64_t i = 0; i < c.tensors[tensor].count; i++)
            if (c.pattern == PATTERN_SIGNED &&
                (may_be_infinite ? isnan(e.tensors[tensor].value[i])
                                 : !isfinite(e.tensors[tensor].value[i])))
                fail_msg("%s needs a `require` against some size of 0", c.op->name);
    expected_free(&e);
    free(inputs);
    return true;
}

static void test_references_are_finite_wherever_a_size_may_be_zero(void **state) {
    (void)state;
    size_t count = 0, allowed = 0;
    const op_spec *ops = op_catalogue(&count);
    for (const op_spec *op = ops; op < ops + count; op++) {
        for (unsigned left = op->sizes; left; left &= left - 1) {
            tl_error err;
            test_case c = case_new(op, 1);
            assert_true(case_assign(&c, &op->example, ~0U, &err));
            case_set(&c, __builtin_ctz(left), number_integer(0));
            for (unsigned set = op->def->patterns | op->def->advisory_patterns; set;
                 set &= set - 1) {
                c.pattern = (op_pattern)__builtin_ctz(set);
                allowed += check_reference(c);
            }
        }
    }
    assert_true(allowed > count);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_small_layout_keeps_its_elements_apart),
        cmocka_unit_test(test_rows_of_nibbles_move_as_bytes),
        cmocka_unit_test(test_references_are_finite_wherever_a_size_may_be_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
