/* Every row of the tables of dtypes and languages, exercised through its own data. */
#include "base/dtype.h"
#include "harness/model/poison.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* A float's value by the textbook's formula. */
static double float_value(const dtype_info *row, uint64_t bits) {
    int top = (1 << row->exponent_bits) - 1, exponent = (int)(bits >> row->mantissa_bits) & top;
    uint64_t one = 1ULL << row->mantissa_bits, mantissa = bits & (one - 1);
    if (!row->is_signed)
        return exponent == top ? NAN : ldexp(1, exponent - top / 2);
    double size = ldexp((double)(mantissa + (exponent ? one : 0)),
                        MAX(exponent, 1) - top / 2 - row->mantissa_bits);
    if (exponent == top && row->specials == SPECIALS_IEEE)
        size = mantissa ? NAN : INFINITY;
    if (exponent == top && row->specials == SPECIALS_ONE_NAN && mantissa == one - 1)
        size = NAN;
    return bits >> (row->bits - 1) ? -size : size;
}

static double value_of(const dtype_info *row, uint64_t bits) {
    if (row->is_float)
        return float_value(row, bits);
    int spare = 64 - row->bits;
    return row->is_signed ? (double)((int64_t)(bits << spare) >> spare) : (double)bits;
}

static bool is_same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* Every pattern of a type of up to 16 bits, and a spread of a wider one's. */
enum { SAMPLES = 1 << 16 };
static uint64_t sample(const dtype_info *row, uint64_t index) {
    return (row->bits <= 16 ? index : op_mix(1, index)) & UINT64_MAX >> (64 - row->bits);
}

static void rows_are_complete_and_distinct(void **state) {
    (void)state;
    assert_true(DTYPE_COUNT <= 32); /* a set of dtypes is an unsigned */
    for (const dtype_info *row = DTYPES; row->name; row++) {
        assert_true(row->bits >= 4 && row->bits <= 64 && !(row->bits & (row->bits - 1)));
        assert_true(row->is_float || row->specials == SPECIALS_NONE);
        assert_int_equal(row->macro != NULL, row - DTYPES < DTYPE_COUNT);
        for (const dtype_info *other = DTYPES; other < row; other++) {
            assert_string_not_equal(row->name, other->name);
            assert_false(string_equal(row->npy, other->npy));
            assert_false(string_equal(row->safetensors, other->safetensors));
        }
    }
}

static void names_lead_back_to_their_row(void **state) {
    (void)state;
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        const dtype_info *row = &DTYPES[type];
        dtype found = DTYPE_COUNT;
        tl_error err;
        assert_true(dtype_parse(row->name, &found, &err) && found == type);
        assert_true(dtype_parse(row->macro + strlen("TLBENCH_"), &found, &err) && found == type);
        for (size_t i = 0; i < COUNT_OF(row->other_names) && row->other_names[i]; i++)
            assert_true(dtype_parse(row->other_names[i], &found, &err) && found == type);
        assert_non_null(dtype_spelled(type, LANGUAGE_C).type);
        if (!row->is_float && !row->is_bool)
            assert_int_equal(dtype_of_integer(row->bits, row->is_signed), type);
    }
}

static void bits_mean_what_the_format_says(void **state) {
    (void)state;
    for (const dtype_info *row = DTYPES; row->name; row++)
        for (uint64_t i = 0; i < SAMPLES; i++)
            assert_true(is_same(dtype_decode(row, sample(row, i)), value_of(row, sample(row, i))));
}

static void elements_survive_a_load_and_a_store(void **state) {
    (void)state;
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        const dtype_info *row = &DTYPES[type];
        for (uint64_t i = 0; i < SAMPLES; i++) {
            uint64_t bits = row->is_bool ? i % 2 : sample(row, i);
            _Alignas(8) unsigned char stored[24] = {0}, back[24] = {0};
            dtype_set_bits(type, stored, 1, bits);
            assert_true(dtype_get_bits(type, stored, 1) == bits &&
                        !dtype_get_bits(type, stored, 0));
            double value = dtype_get(type, stored, 1);
            assert_true(is_same(value, value_of(row, bits)));
            dtype_store(type, back, 1, 1, &value);
            assert_true(is_same(dtype_get(type, back, 1), value));
            if (!isnan(value) && (row->is_float || row->bits < 64))
                assert_memory_equal(stored, back, sizeof(back));
        }
    }
}

static void ties_go_to_even(void **state) {
    (void)state;
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        const dtype_info *row = &DTYPES[type];
        for (uint64_t i = 0; row->bits < 64 && !row->is_bool && i < SAMPLES; i++) {
            uint64_t bits = sample(row, i) & UINT64_MAX >> (65 - row->bits);
            double low = value_of(row, bits);
            if (!(low < dtype_largest(type)))
                continue;
            double high = value_of(row, bits + 1), tie = (low + high) / 2;
            assert_true(dtype_round(type, tie) == (bits % 2 || row->roundoff == 0.5 ? high : low));
            assert_true(dtype_round(type, nextafter(tie, 0)) == low);
            assert_true(dtype_round(type, nextafter(tie, INFINITY)) == high);
        }
    }
}

static void ranges_end_where_they_are_said_to(void **state) {
    (void)state;
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        const dtype_info *row = &DTYPES[type];
        double least = dtype_least(type), largest = dtype_largest(type);
        assert_true(dtype_round(type, least) == least && dtype_round(type, largest) == largest);
        if (row->is_bool) {
            assert_true(largest == 1 && dtype_round(type, -0.25) == 1);
            continue;
        }
        if (!row->is_float) {
            assert_true(dtype_round(type, -INFINITY) == least && dtype_round(type, NAN) == 0);
            assert_true(dtype_round(type, INFINITY) == largest);
            assert_true((float)(largest + 1) == ldexpf(1, row->bits - row->is_signed));
            continue;
        }
        double beyond = dtype_round(type, largest * (1 + 2 * row->roundoff));
        assert_true(row->specials == SPECIALS_IEEE ? isinf(beyond)
                    : dtype_has_nan(type)          ? isnan(beyond)
                                                   : beyond == largest);
        assert_true(dtype_reaches(type, largest) && !dtype_reaches(type, 2 * largest));
        assert_true(dtype_round(type, 1 + row->roundoff * 0.99) == 1);
        assert_true(dtype_round(type, 1 + 2 * row->roundoff) > 1);
        assert_true(dtype_huge(type) <= largest && dtype_huge(type) >= MIN(largest / 2, 1e30));
        assert_true(dtype_floor(type) >= value_of(row, 1ULL << row->mantissa_bits));
    }
}

/* Each element of a buffer that is filled with `word` lies in [low, high], or is NaN if they are.
 */
static void expect_filling(dtype type, uint32_t word, double low, double high) {
    _Alignas(8) unsigned char filled[8];
    memcpy(filled, (uint32_t[]){word, word}, sizeof(filled));
    for (int64_t i = 0; i < dtype_count(type, sizeof(filled)); i++) {
        double value = fabs(dtype_get(type, filled, i));
        if (isnan(low) ? !isnan(value) : !(value >= low && value <= high))
            fail_msg("%s: the word %08x holds %g", DTYPES[type].name, word, value);
    }
}

static void poison_is_what_its_style_promises(void **state) {
    (void)state;
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        double huge = dtype_huge(type) / 2, largest = dtype_largest(type);
        expect_filling(type, poison_inside(type, POISON_PLAIN), 0.5,
                       DTYPES[type].is_float ? 1 : 0x1p34);
        if (!DTYPES[type].is_float)
            continue;
        double worst = dtype_has_nan(type) ? NAN : largest;
        expect_filling(type, poison_inside(type, POISON_NAN), worst, worst);
        expect_filling(type, poison_inside(type, POISON_FINITE), huge, largest);
        job_buffer in = {.dtype = type, .role = BUFFER_INPUT},
                   out = {.dtype = type, .role = BUFFER_OUTPUT};
        for (int i = 0; i < MAX_BUFFERS; i++) {
            expect_filling(type, poison_word(&in, i, ZONE_AFTER, POISON_NAN), worst, worst);
            expect_filling(type, poison_word(&in, i, ZONE_AFTER, POISON_FINITE), huge, largest);
            expect_filling(type, poison_word(&out, i, ZONE_AFTER, POISON_FINITE), 0.125, 1);
        }
    }
}

/* Without a NaN, that is what shows an element that no launch has written. */
static void no_element_is_the_same_in_two_launches(void **state) {
    (void)state;
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        uint32_t first = poison_inside(type, POISON_NAN),
                 second = poison_inside(type, POISON_FINITE);
        _Alignas(8) const uint32_t a[] = {first, first}, b[] = {second, second};
        for (int64_t i = 0; i < dtype_count(type, sizeof(a)); i++) {
            assert_false(dtype_get(type, a, i) == dtype_get(type, b, i));
            assert_true(poison_is_at(type, POISON_NAN, a, i) &&
                        !poison_is_at(type, POISON_NAN, b, i));
        }
    }
}

static void finite_guards_differ(void **state) {
    (void)state;
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        job_buffer buffer = {.dtype = type, .role = BUFFER_OUTPUT};
        uint32_t words[2 * MAX_BUFFERS];
        for (int i = 0; i < 2 * MAX_BUFFERS; i++) {
            words[i] = poison_word(&buffer, i / 2, i % 2 ? ZONE_AFTER : ZONE_BEFORE, POISON_FINITE);
            for (int before = 0; before < i; before++)
                assert_int_not_equal(words[i], words[before]);
        }
    }
}

static void expect_extension(const char *extension, language wanted) {
    text path = {0};
    language found = LANGUAGE_COUNT;
    text_printf(&path, "folder.c/kernel%s", extension);
    assert_true(language_of_path(path.data, &found));
    assert_int_equal(found, wanted);
    text_free(&path);
}

static void every_language_can_be_reached(void **state) {
    (void)state;
    unsigned reached = LANGUAGE_BIT(LANGUAGE_SYCL); /* C++ that includes its header */
    for (language which = 0; which < LANGUAGE_COUNT; which++) {
        const language_info *row = &LANGUAGES[which];
        assert_non_null(row->name);
        for (size_t i = 0; i < MOST_EXTENSIONS && row->extensions[i]; i++) {
            expect_extension(row->extensions[i], which);
            reached |= LANGUAGE_BIT(which) | LANGUAGE_BIT(row->with_host);
        }
        if (row->rare_extension)
            expect_extension(row->rare_extension, which);
        assert_true(!row->with_host || language_is_host(row->with_host));
        assert_int_equal(row->compiler.extension != NULL, row->is_host && row->form == FORM_C_TEXT);
        assert_int_equal(PLAIN_HOST_LANGUAGES >> which & 1 || which == LANGUAGE_SYCL,
                         row->family == FAMILY_C);
    }
    assert_int_equal(reached, LANGUAGE_BIT(LANGUAGE_COUNT) - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_complete_and_distinct),
        cmocka_unit_test(names_lead_back_to_their_row),
        cmocka_unit_test(bits_mean_what_the_format_says),
        cmocka_unit_test(elements_survive_a_load_and_a_store),
        cmocka_unit_test(ties_go_to_even),
        cmocka_unit_test(ranges_end_where_they_are_said_to),
        cmocka_unit_test(poison_is_what_its_style_promises),
        cmocka_unit_test(no_element_is_the_same_in_two_launches),
        cmocka_unit_test(finite_guards_differ),
        cmocka_unit_test(every_language_can_be_reached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
