/* Expressions: C's rules, checked arithmetic, and errors that name the cause. */
#include "harness/model/expr.h"
#include "tests/unit/support/building.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static arena pool;
static tl_error err;

static const expr *resolve(void *context, const char *name, tl_error *problem) {
    static const char *NAMES[] = {"n", "eps", "dtype_size", "INF"};
    (void)context;
    int variable = string_list_find(&(string_list){.items = NAMES, .count = COUNT_OF(NAMES)}, name);
    if (variable < 0)
        error_set(problem, "unknown name '%s'", name);
    return variable < 0 ? NULL : expr_variable(&pool, variable);
}

static const expr *parse(const char *source) {
    return expr_parse(&(expr_names){&pool, resolve, NULL}, source, "k.cu:3", &err);
}

static bool evaluate(const char *source, number *out) {
    const number variables[] = {number_integer(10), number_real(0.5), number_integer(2),
                                number_integer(99)};
    const expr *e = parse(source);
    return e && expr_eval(e, variables, out, &err);
}

static void assert_value(const char *source, number expected) {
    number value = {0};
    if (!evaluate(source, &value))
        fail_msg("%s", err.message);
    if (value.is_real != expected.is_real ||
        (value.is_real ? value.real != expected.real : value.integer != expected.integer))
        fail_msg("%s gave the %s %.17g", source, value.is_real ? "real" : "integer",
                 number_value(value));
}

static void assert_error(const char *source, const char *cause) {
    number value;
    if (evaluate(source, &value))
        fail_msg("%s was accepted", source);
    assert_contains(err.message, "k.cu:3: ");
    assert_contains(err.message, cause);
}

/* The C compiler is the reference. */
#pragma GCC diagnostic ignored "-Wparentheses"
#define assert_as_in_c(e) assert_value(#e, number_integer(e))

static void follows_c(void **state) {
    (void)state;
    const int64_t n = 10;
    assert_as_in_c(1 + 2 * n - 7 / 2 % 2);
    assert_as_in_c(100 - n - 3 + 100 / n / 5);
    assert_as_in_c(-7 / 2 + -7 % n);
    assert_as_in_c(1 << n + 1 >> 2);
    assert_as_in_c(n | 3 ^ n + 5 & 6);
    assert_as_in_c(n & 3 == 2);
    assert_as_in_c(n < 11 == n >= 10);
    assert_as_in_c(n > 3 || 4 <= n && n != 10);
    assert_as_in_c(!n + ~n - -n + +n);
    assert_as_in_c(n < 5 ? 1 : n < 20 ? 2 : 3);
    assert_as_in_c((n + 255) / 256 * 0x100 + 7L);
    assert_as_in_c(n * sizeof(float) + sizeof(double) + sizeof(uint8_t));
}

static void reals_spread(void **state) {
    (void)state;
    assert_value("n / 4.0f", number_real(2.5));
    assert_value("n / 4 * eps", number_real(1));
    assert_value("1e-1 * 0 + .5", number_real(0.5));
    assert_value("eps < 1", number_integer(1));
    assert_value("(n ? 1 : 2.0) / 2", number_real(0.5));
    assert_value("(n ? 1 : -sqrt(n)) / 2", number_real(0.5));
    assert_value("(n ? 1 : eps > 0) / 2", number_integer(0));
    assert_value("-inf", number_real(-INFINITY));
    assert_value("-.inf", number_real(-INFINITY));
}

static void has_functions(void **state) {
    (void)state;
    assert_value("cdiv(n, 4) * 100 + cdiv(8, 4) * 10 + cdiv(0, 4)", number_integer(320));
    assert_value("cdiv(-n, 4)", number_integer(-2));
    assert_value("cdiv(9223372036854775807, 2)", number_integer((int64_t)1 << 62));
    assert_value("min(n, 3) + max(n, 30)", number_integer(33));
    assert_value("pow2(n) + pow2(64) + pow2(0)", number_integer(81));
    assert_value("1 / sqrt(16)", number_real(0.25));
    assert_value("log2(pow2(n))", number_real(4));
    assert_value("pow(16, -2.0 / 4)", number_real(0.25));
    assert_value("n * sizeof(TLBENCH_T)", number_integer(20));
}

static void own_names_go_before_constants(void **state) {
    (void)state;
    assert_value("INF", number_integer(99));
    assert_value("true + False", number_integer(1));
}

static void skips_what_c_skips(void **state) {
    (void)state;
    assert_value("n == 10 || 1 / 0", number_integer(1));
    assert_value("n != 10 && 1 / 0", number_integer(0));
    assert_value("n ? 4 : 1 / 0", number_integer(4));
}

static void arithmetic_is_checked(void **state) {
    (void)state;
    assert_error("3 + n / (n - 10)", "division by zero in 'n / (n - 10)'");
    assert_error("n % 0", "division by zero");
    assert_error("cdiv(n, 0)", "division by zero");
    assert_error("eps / 0", "division by zero");
    assert_error("n * 1000000000000000000", "overflow");
    assert_error("9223372036854775807 + n", "overflow");
    assert_error("(-9223372036854775807 - 1) / -1", "overflow");
    assert_error("9223372036854775808", "overflow");
    assert_error("1 << 63", "overflow");
    assert_error("pow2(9223372036854775807)", "overflow");
    assert_error("1e308 * n", "overflow");
    assert_error("n >> -1", "shift");
    assert_error("eps % 2", "a real where an integer is needed");
    assert_error("sqrt(-n)", "negative");
    assert_error("pow(-n, eps)", "negative");
    assert_error("log2(0)", "not positive");
}

static void explains_bad_syntax(void **state) {
    (void)state;
    assert_error("", "expected a number or a name");
    assert_error("(n + 1", "expected ')'");
    assert_error("n = 1", "'==' to compare");
    assert_error("n 1", "an operator");
    assert_error("n ? 1", "expected ':'");
    assert_error("min(n)", "a second argument");
    assert_error("cdvi(n, 2)", "did you mean 'cdiv'");
    assert_error("m + 1", "unknown name 'm'");
    assert_error("4k", "'4k' is not a number");
    assert_error("010", "octal");
    assert_error("sizeof(T)", "write the bytes");
}

static void size_is_bounded(void **state) {
    (void)state;
    char source[5000] = {0};
    memset(source, '(', 1000);
    assert_error(source, "nested deeper");
    memset(source, '-', 1000);
    assert_error(source, "nested deeper");
    memset(source, '1', sizeof(source) - 1);
    assert_error(source, "longer than");
}

static void splits_clauses(void **state) {
    (void)state;
    expr_list clauses = {0};
    expr_clauses(parse("n > 1 && (n < 5 || eps) && n % 2 == 0"), &clauses);
    assert_int_equal(clauses.count, 3);
    assert_string_equal(clauses.items[1]->source, "n < 5 || eps");
    assert_int_equal(clauses.items[1]->variables, 3);
    free(clauses.items);
}

static void constants_have_no_names(void **state) {
    (void)state;
    number value;
    assert_true(expr_constant("4 * 1_024", &value, &err));
    assert_int_equal(value.integer, 4096);
    assert_true(expr_constant("Yes", &value, &err));
    assert_int_equal(value.integer, 1);
    assert_false(expr_constant("n", &value, &err));
    assert_false(expr_constant("1,536", &value, &err));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_c),           cmocka_unit_test(reals_spread),
        cmocka_unit_test(has_functions),       cmocka_unit_test(own_names_go_before_constants),
        cmocka_unit_test(skips_what_c_skips),  cmocka_unit_test(arithmetic_is_checked),
        cmocka_unit_test(explains_bad_syntax), cmocka_unit_test(size_is_bounded),
        cmocka_unit_test(splits_clauses),      cmocka_unit_test(constants_have_no_names),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&pool);
    return failures;
}
