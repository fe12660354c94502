/* YAML as people write it in headers and suites. */
#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/document.h"
#include "harness/load/suite.h"
#include "tests/unit/support/building.h"

#include <stdlib.h>
#include <string.h>

static arena pool;
static tl_error err;

static void flatten(const node *value, text *out) {
    if (value->kind == NODE_SCALAR) {
        text_append(out, value->text);
        return;
    }
    text_append(out, "<");
    for (size_t i = 0; i < value->count; i++) {
        text_append(out, i ? ";" : "");
        if (value->kind == NODE_MAP)
            text_printf(out, "%s=", value->keys[i]->text);
        flatten(value->items[i], out);
    }
    text_append(out, ">");
}

static const node *parse(const char *source) {
    const node *root = document_parse(&pool, source, "k.cu", 10, &err);
    if (!root)
        fail_msg("%s", err.message);
    return root;
}

static const char *flat(const node *value) {
    text out = {0};
    flatten(value, &out);
    return text_finish(&out, &pool);
}

#define assert_reads(source, expected) assert_string_equal(flat(parse(source)), expected)

static void assert_error(const char *source, const char *part) {
    assert_null(document_parse(&pool, source, "k.cu", 10, &err));
    assert_contains(err.message, part);
}

static void expressions_need_no_quotes(void **state) {
    (void)state;
    assert_reads("a: !causal\nb: !!x && y", "<a=!causal;b=!!x && y>");
    assert_reads("a: n < 5 ? 1 : n ? 2 : 3\nb: 1", "<a=n < 5 ? 1 : n ? 2 : 3;b=1>");
    assert_reads("{B: cdiv(n, 4), C: x ? 1 : 2, D: !x}", "<B=cdiv(n, 4);C=x ? 1 : 2;D=!x>");
    assert_reads("{p: f32[rows, 2], q: (a + b) / 2}", "<p=f32[rows, 2];q=(a + b) / 2>");
    assert_reads("{entry: ops::gemm<64, 32>, n: 1}", "<entry=ops::gemm<64, 32>;n=1>");
    assert_reads("{a: n<64, b: m>2}", "<a=n<64;b=m>2>");
    assert_reads("[min(a, b), -inf, null]", "<min(a, b);-inf;null>");
}

static void values_may_span_lines(void **state) {
    (void)state;
    assert_reads("a: n > 5\n  ? 1\n  : 2\nb: 1", "<a=n > 5 ? 1 : 2;b=1>");
    assert_reads("a:\n  x &&\n  !y\nb: 1", "<a=x && !y;b=1>");
    assert_reads("- a: min(x,\n    y)\n  b: 1", "<<a=min(x, y);b=1>>");
    assert_reads("{a: min(x,\n y),\n b: 1}", "<a=min(x, y);b=1>");
}

static void prose_does_not_swallow_the_next_key(void **state) {
    (void)state;
    assert_reads("a: How fast is it?\nb: 1", "<a=How fast is it?;b=1>");
    assert_reads("- a: odd :(\n\n  b: {x: 1, y: 2}", "<<a=odd :(;b=<x=1;y=2>>>");
    assert_reads("a: >\n  'tis case #1?\n\n  [x\nb: {x: !y}", "<a='tis case #1?\n[x;b=<x=!y>>");
    assert_reads("a: \"x # y\" # why? (\nb: it's", "<a=x # y;b=it's>");
}

static void takes_what_editors_and_tools_write(void **state) {
    (void)state;
    assert_reads("a:\n\t- b:\t1\n\t\tc: 2\n", "<a=<<b=1;c=2>>>");
    assert_reads("a:\xC2\xA0"
                 "1 # caf\xE9\n",
                 "<a=1>");
    assert_reads("---\n\"a\": !!float 1e-5\nb: !!bool true\n...\n", "<a=1e-5;b=true>");
    assert_reads("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}", "<a=<x=1;y=2>;b=<y=3;x=1>>");
}

static void reads_any_encoding_and_line_end(void **state) {
    (void)state;
    static const char UTF16[] = "\xFF\xFE"
                                "a\0\r\0\n\0b\0";
    assert_string_equal(text_file_read(&pool, test_file("a", "\xEF\xBB\xBFx\r\ny\rz"), &err),
                        "x\ny\nz");
    const char *path = test_file("wide", "");
    assert_true(file_write_atomic(path, UTF16, sizeof(UTF16) - 1, 0644, &err));
    assert_string_equal(text_file_read(&pool, path, &err), "a\nb");
}

static void knows_its_lines(void **state) {
    (void)state;
    const node *root = parse("# note\na: 1\n\nb:\n  - x\n  - y\n");
    assert_string_equal(node_get(root, "a")->where, "k.cu:11");
    assert_string_equal(node_at(node_get(root, "b"), 1)->where, "k.cu:15");
    assert_error("a: 1\nb: 2\na: 3", "k.cu:12: duplicate key 'a' (first at k.cu:10)");
    assert_error("a: 1\nb: {x: 1\nc: 2", "k.cu:11: not valid YAML");
    assert_error("a:\n    b: 1\n\tc: 2", "not tabs");
    assert_error("a: *b", "k.cu:10: the alias *b has no anchor");
    assert_error("a: 1\n---\nb: 2", "k.cu:11: a second YAML document");
    assert_error("# nothing\n", "there is nothing");
}

static void size_is_bounded(void **state) {
    (void)state;
    text source = {0};
    text_append(&source, "a0: &a0 [x, x, x, x]\n");
    for (int i = 1; i < 20; i++)
        text_printf(&source, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    assert_error(text_finish(&source, &pool), "limit of 1000000 keys and values");
    for (int i = 0; i < 100; i++)
        text_append(&source, "[");
    assert_error(text_finish(&source, &pool), "limit of 32 levels");
}

static void merges_maps_and_replaces_the_rest(void **state) {
    (void)state;
    const node *merged = node_merge(&pool, parse("{d: {A: 1, B: 2}, l: [1, 2], k: 1}"),
                                    parse("{d: {B: 3}, l: [4]}"));
    assert_string_equal(flat(merged), "<k=1;d=<A=1;B=3>;l=<4>>");
    assert_string_equal(flat(node_without(&pool, merged, "d")), "<k=1;l=<4>>");
}

static void lists_multiply_a_suites_cases(void **state) {
    (void)state;
    suite loaded;
    test_file("more/other.yaml", "cases: [{op: silu, params: {n: 7}, seed: 5, time: no}]");
    const char *path = test_file("s.yaml", "description: Is it fast?\n"
                                           "include: more/other.yaml\n"
                                           "cases:\n"
                                           "  - op: softmax\n"
                                           "    dtype: f32, f16\n"
                                           "    params: {rows: [1, 2, 3], cols: 4 * 1024}\n");
    if (!suite_load(&pool, path, 9, &loaded, &err))
        fail_msg("%s", err.message);
    const test_case *first = &loaded.cases.items[0], *last = &loaded.cases.items[6];
    assert_string_equal(loaded.description, "Is it fast?");
    assert_int_equal(loaded.cases.count, 7);
    assert_true(first->seed == 5 && first->options.untimed);
    assert_true(last->seed == 9 && last->dtype == DTYPE_F16 && last->tensors[0].count == 3 * 4096L);
    free(loaded.cases.items);
}

static void explains_bad_suites(void **state) {
    (void)state;
    static const char *const BAD[][2] = {
        {"cases:\n- op: silu", "s.yaml:2: silu needs a value for n"},
        {"cases:\n- op: silu\n  params:\n    n: 1,536", "s.yaml:4: n=1,536"},
        {"cases:\n- op: silu\n  params: {n: []}", "s.yaml:3: n is an empty list"},
        {"cases:\n- op: silu\n  params: {n: -1}", "at least 0"},
        {"cases:\n- op: silu\n  parms: {n: 1}", "s.yaml:3: unknown key 'parms'"},
        {"cases:\n- {op: rope, params: {tokens: 1, heads: 1, dim: 3}}", "rope requires"},
        {"cases: []", "no cases"},
        {"include: s.yaml", "does a suite include itself?"},
    };
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        suite loaded;
        assert_false(suite_load(&pool, test_file("s.yaml", BAD[i][0]), 1, &loaded, &err));
        assert_contains(err.message, BAD[i][1]);
        free(loaded.cases.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_need_no_quotes),
        cmocka_unit_test(values_may_span_lines),
        cmocka_unit_test(prose_does_not_swallow_the_next_key),
        cmocka_unit_test(takes_what_editors_and_tools_write),
        cmocka_unit_test(reads_any_encoding_and_line_end),
        cmocka_unit_test(knows_its_lines),
        cmocka_unit_test(size_is_bounded),
        cmocka_unit_test(merges_maps_and_replaces_the_rest),
        cmocka_unit_test(lists_multiply_a_suites_cases),
        cmocka_unit_test(explains_bad_suites),
    };
    int failures = cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
    arena_free(&pool);
    return failures;
}
