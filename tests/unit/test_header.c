/* Finding a kernel's header and source, and working the header out for a case. */
#include "base/file.h"
#include "harness/load/kernel_load.h"
#include "harness/model/job.h"
#include "tests/unit/support/building.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOFTMAX "op: softmax\nargs: x, y\ngroups: rows\nlocal: 32\n"

static const device_info GPU = {.subgroup_size = 32, .compute_units = 132};
static arena pool;
static tl_error err;
static kernel_list loaded;
static bound_kernel bound;

static bool try_load(const char *path, const char *override) {
    string_list overrides = {.items = &override, .count = override != NULL};
    loaded.count = 0;
    return kernels_load(&(kernel_loader){.pool = &pool, .overrides = &overrides}, path, &loaded,
                        &err);
}

static const kernel *load(const char *path, const char *override) {
    if (!try_load(path, override))
        fail_msg("%s", err.message);
    return loaded.items[0];
}

static const char *with_header(const char *header) {
    return test_file("k.cu", arena_format(&pool, "/* tlbench\n%s\n*/\n", header));
}

static test_case softmax_case(const kernel *k) {
    test_case c = case_new(k->op, 1);
    assert_true(case_set_text(&c, "rows", "7", &err) && case_set_text(&c, "cols", "100", &err) &&
                case_complete(&c, &err));
    return c;
}

/* Fills `bound` for rows=7,cols=100. */
static const job_stage *first_stage(const kernel *k) {
    test_case c = softmax_case(k);
    if (!kernel_bind(&pool, k, &c, &GPU, &bound, &err))
        fail_msg("%s", err.message);
    return &bound.job.stages[0];
}

static const char *macros(const kernel *k) {
    text out = {0};
    first_stage(k);
    for (size_t i = 0; i < bound.builds[0].macro_count; i++)
        if (!string_starts_with(bound.builds[0].macro_names[i], "TLBENCH_"))
            text_printf(&out, "%s=%s;", bound.builds[0].macro_names[i],
                        bound.builds[0].macro_values[i]);
    return text_finish(&out, &pool);
}

static void finds_the_header_in_any_comment(void **state) {
    (void)state;
    static const char *const STYLES[] = {
        "// A licence.\n/* tlbench\nop: softmax\nargs: x, y\ngroups: rows\nlocal: 8 */",
        "\n// tlbench\n// op: softmax\n// args: x, y\n// groups: rows\n// local: 8\nint a;",
        "/**\n * tlbench\n * op: softmax\n * args: x, y\n * groups: rows\n * local: 8\n */",
        "/***/ /*\n  tlbench:\n  op: softmax\n  args: x, y\n  groups: rows\n  local: 8\n****/",
    };
    for (size_t i = 0; i < COUNT_OF(STYLES); i++) {
        const kernel *k = load(test_file("k.cu", STYLES[i]), NULL);
        assert_int_equal(first_stage(k)->local[0], 8);
        assert_contains(k->stages[0].local[0]->where, "k.cu:6");
    }
}

static void macros_are_values_or_text(void **state) {
    (void)state;
    const char *path = with_header(SOFTMAX "define:\n"
                                           "  A: 2 * B\n"
                                           "  T: unsigned int\n"
                                           "  FLAG:\n"
                                           "  EPS: 1e-5f\n"
                                           "  S: 1.0 / 4\n"
                                           "  NEG: -cols\n"
                                           "  ON: overflow_handler\n"
                                           "let: {B: subgroup_size + C}\n"
                                           "tune:\n  C: 3, 4");
    assert_string_equal(macros(load(path, NULL)),
                        "A=70;T=unsigned int;FLAG=1;EPS=1e-5f;S=0.25000000000000000f;NEG=(-100);"
                        "ON=overflow_handler;C=3;");
    assert_contains(macros(load(path, "B=5")), "A=10;");
    assert_string_equal(macros(load(with_header(SOFTMAX "define:\n# A: 1"), NULL)), "");
}

static void overrides_reach_names_of_included_files(void **state) {
    (void)state;
    test_file("common.h", "#ifdef USE_FAST\n#endif\n");
    const char *path = test_file("k.cu", "/* tlbench\n" SOFTMAX "*/\n#include \"common.h\"\n");
    assert_string_equal(macros(load(path, "USE_FAST")), "USE_FAST=1;");
    assert_string_equal(macros(load(path, "USE")), "");
}

static void arguments_have_types(void **state) {
    (void)state;
    static const dtype TYPES[] = {DTYPE_I32, DTYPE_F32, DTYPE_I64, DTYPE_F16, DTYPE_F64};
    const job_stage *stage = first_stage(
        load(with_header("op: softmax\nentry: f<cdiv(cols, 32), half, true>\n"
                         "args: rows, 1.0 / cols, i64((rows) * cols), f16(1), f64(2), null, y\n"
                         "global: cols, rows\nlocal: 8\nshared: cols * sizeof(float)"),
             NULL));
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        assert_int_equal(stage->args[i].type, TYPES[i]);
    assert_int_equal(stage->args[2].value.integer, 700);
    assert_int_equal(stage->args[5].kind, HEADER_ARG_NULL);
    assert_true(stage->counts_threads && stage->grid[1] == 7 && stage->local[1] == 1);
    assert_int_equal(stage->shared, 400);
    assert_string_equal(bound.builds[0].entry, "f<4, half, true>");
}

static void require_names_the_clause_that_fails(void **state) {
    (void)state;
    const kernel *k = load(with_header(SOFTMAX "require: rows > 1 && cols % 8 == 0"), NULL);
    test_case c = softmax_case(k);
    assert_false(kernel_admits(k, &c, &GPU, &err));
    assert_int_equal(err.kind, ERROR_UNSUPPORTED);
    assert_string_equal(err.message, "requires cols % 8 == 0");
}

static void options_split_as_in_a_shell(void **state) {
    (void)state;
    const kernel *k = load(with_header(SOFTMAX "options: -O3 -DT=\"long long\" -I 'a b'"), NULL);
    assert_int_equal(k->source.option_count, 2);
    assert_string_equal(k->source.options[1], "-DT=long long");
    assert_true(string_ends_with(k->source.include_folders[0], "/a b"));
}

static void listed_kernels_share_keys(void **state) {
    (void)state;
    test_file("list.cu", "");
    const char *path =
        test_file("list.yaml", SOFTMAX "define: {A: 1, B: 2}\n"
                                       "kernels:\n"
                                       "  - entry: first\n"
                                       "  - {name: wide, global: cols, define: {B: 3}}\n");
    assert_false(first_stage(load(path, NULL))->counts_threads);
    assert_int_equal(loaded.count, 2);
    assert_true(string_ends_with(loaded.items[0]->name, "list.yaml#first"));
    const kernel *wide = load(arena_format(&pool, "%s#wide", path), NULL);
    assert_int_equal(loaded.count, 1);
    assert_true(first_stage(wide)->counts_threads);
    assert_string_equal(macros(wide), "A=1;B=3;");
}

/* Else one file would pass on the merits of another. */
static void a_named_source_is_the_one_checked(void **state) {
    (void)state;
    const char *cuda = test_file("twin.cu", "cuda"), *opencl = test_file("twin.cl", "opencl");
    test_file("twin.yaml", SOFTMAX "source: twin.cu");
    assert_string_equal(load(cuda, NULL)->source.text, "cuda");
    assert_false(try_load(opencl, NULL));
    assert_contains(err.message, "describes another source");
    test_file("twin.yaml", SOFTMAX "kernels: [{source: twin.cu}, {source: twin.cl}]");
    assert_string_equal(load(opencl, NULL)->source.text, "opencl");
    assert_int_equal(loaded.count, 1);
    const char *yaml = test_file("twin.yaml", SOFTMAX);
    assert_string_equal(load(opencl, NULL)->source.text, "opencl");
    assert_false(try_load(yaml, NULL));
    assert_contains(err.message, "say which file");
}

static void assert_edit_is_seen(const char *path, const char *included) {
    test_file(included, "1");
    digest before = load(path, NULL)->source.hash;
    test_file(included, "2");
    assert_memory_not_equal(&before, &load(path, NULL)->source.hash, sizeof(before));
}

static void the_hash_covers_all_that_the_compiler_finds(void **state) {
    (void)state;
    const char *path = test_file("tree/k.cu", "/* tlbench\n" SOFTMAX "include: extra\n*/\n"
                                              "#include \"sub/a.h\"\n # include <link.h>\n");
    const char *extra = path_folder(&pool, test_file("tree/extra/far.h", ""));
    test_file("tree/sub/a.h", "#include \"a.h\"\n#include \"near.h\"\n#include \"top.h\"\n"
                              "#include <far.h>\n#include \"deep/link.h\"\n");
    const char *target = test_file("elsewhere/target.h", "#include \"beside_link.h\"\n");
    const char *deep = path_folder(&pool, test_file("tree/sub/deep/beside_link.h", ""));
    assert_int_equal(symlink(target, path_join(&pool, deep, "link.h")), 0);
    assert_string_equal(load(path, NULL)->source.include_folders[0], extra);
    assert_edit_is_seen(path, "tree/sub/near.h");
    assert_edit_is_seen(path, "tree/top.h");
    assert_edit_is_seen(path, "tree/extra/far.h");
    assert_edit_is_seen(path, "tree/sub/deep/beside_link.h");
    assert_true(load(path, NULL)->source.cacheable);
    test_file("tree/top.h", "#include CHOSEN\n");
    assert_false(load(path, NULL)->source.cacheable);
}

static void explains_contradictions(void **state) {
    (void)state;
    static const char *const BAD[][2] = {
        {"global: 1", "give 'groups' or 'global', not both"},
        {"let: {A: B, B: A + 1}", "defined in terms of itself"},
        {"let: {cols: 4}", "'cols' already has a meaning"},
        {"let: {A: x + 1}", "'x' is a tensor"},
        {"define: {T: float}\nshared: T", "'T' is the text 'float'"},
        {"let: {p: 1}\nscratch: {p: f32[1]}", "'p' is also defined"},
        {"scratch: {p: 100}", "TYPE[COUNT]"},
        {"tune: {A: []}", "no candidates"},
        {"inplace: {y: x}\nzero: y", "would wipe the input"},
        {"inplace: {x: y}", "unknown output 'x'"},
        {"launch: [{args: [y, i64(rows) * i64(cols)]}]", "must enclose the whole argument"},
        {"launch: [{args: x}]", "never passes the output y"},
        {"launch: [{args: [y, shared(4)]}]", "shared(bytes) is for OpenCL"},
        {"spec: {0: 1}", "spec is for GLSL"},
        {"align: 24", "power of two"},
        {"source: k.cu", "belongs in a .yaml file"},
    };
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        assert_false(try_load(with_header(arena_format(&pool, SOFTMAX "%s", BAD[i][0])), NULL));
        assert_contains(err.message, BAD[i][1]);
        assert_contains(err.message, "k.cu:");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_header_in_any_comment),
        cmocka_unit_test(macros_are_values_or_text),
        cmocka_unit_test(overrides_reach_names_of_included_files),
        cmocka_unit_test(arguments_have_types),
        cmocka_unit_test(require_names_the_clause_that_fails),
        cmocka_unit_test(options_split_as_in_a_shell),
        cmocka_unit_test(listed_kernels_share_keys),
        cmocka_unit_test(a_named_source_is_the_one_checked),
        cmocka_unit_test(the_hash_covers_all_that_the_compiler_finds),
        cmocka_unit_test(explains_contradictions),
    };
    int failures = cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
    free(loaded.items);
    arena_free(&pool);
    return failures;
}
