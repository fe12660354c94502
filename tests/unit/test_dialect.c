/* The translator alone. test_dialect_devices.c runs what it writes. */
#include "backends/backend.h"
#include "base/embedded.h"
#include "base/file.h"
#include "source/dialect/dialect.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const device_info CUDA = {.dialect_target = LANGUAGE_CUDA, .has_f64 = true};
static const device_info OPENCL = {.dialect_target = LANGUAGE_OPENCL};
static const device_info GLSL = {.dialect_target = LANGUAGE_GLSL};

static text output;
static function_info signature;
static tl_error error;

static kernel_source source_of(const char *code) {
    return (kernel_source){LANGUAGE_PORTABLE, "my.tl", code, strlen(code), .local = {64, 1, 1}};
}

static bool translate(kernel_source source, const device_info *target) {
    text_clear(&output);
    signature = function_info_unknown();
    return dialect_translate(&source, target, &output, &signature, &error);
}

static void assert_holds(const char *whole, const char *part) {
    if (!strstr(whole, part))
        fail_msg("'%s' is missing from: %s", part, whole);
}

/* The line that a compiler gives to `marker`, which must occur exactly once; else 0. */
static long line_of(const char *marker) {
    const char *found = strstr(text_string(&output), marker);
    if (!found || strstr(found + 1, marker))
        return 0;
    long line = 1;
    for (const char *p = text_string(&output); p < found; p++)
        if (*p == '\n')
            line = string_starts_with(p + 1, "#line ") ? strtol(p + 7, NULL, 10) - 1 : line + 1;
    return line;
}

static void describes_the_signature(void **state) {
    (void)state;
    kernel_source source =
        source_of("kernel void f(in T x[], int n, out real y[], inout u8 half[], float eps) {}");
    source.dtype = DTYPE_BF16;
    assert_true(translate(source, &GLSL));
    assert_string_equal(signature.entry, "f");
    assert_int_equal(signature.param_count, 5);
    const function_param *p = signature.params;
    assert_true(p[0].kind == PARAM_BUFFER && p[0].has_element && p[0].element == DTYPE_BF16);
    assert_true(p[1].kind == PARAM_INTEGER && p[1].size == 4);
    assert_int_equal(p[2].element, DTYPE_F32);
    assert_int_equal(p[3].element, DTYPE_U8);
    assert_string_equal(p[3].name, "half");
    assert_true(p[4].kind == PARAM_REAL && p[4].size == 4);
    assert_holds(output.data, "(y, layout(std430, binding = 1))");
    assert_holds(output.data, "{ int n; float eps; }");
    assert_holds(output.data, "#define TLBENCH_BF16 1\n");
}

static void keeps_line_numbers(void **state) {
    (void)state;
    const char *code = "/* a\n comment */\n"
                       "#define TWICE(x) \\\n (2 * (x))\n"
                       "float helper(float first_mark) { return 1.0; }\n"
                       "kernel void f(in T x[],\n out T y[]) {\n"
                       "    int second_mark;\n"
                       "#if WIDE\n"
                       "    shared float third_mark[4];\n"
                       "#endif\n"
                       "    fourth_mark();\n"
                       "}\n";
    const device_info *targets[] = {&GLSL, &OPENCL, &CUDA};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        assert_true(translate(source_of(code), targets[i]));
        assert_int_equal(line_of("first_mark"), 5);
        assert_int_equal(line_of("second_mark"), 8);
        assert_int_equal(line_of("third_mark"), 10);
        assert_int_equal(line_of("fourth_mark"), 12);
    }
    assert_holds(output.data, "#line 12 \"my.tl\"");
}

static void entry_chooses_one_kernel(void **state) {
    (void)state;
    kernel_source source = source_of("kernel void one(int n) { only_in_one();\n#define LATE 3\n}\n"
                                     "kernel void two(float a, uint b) {}\n");
    assert_false(translate(source, &CUDA));
    assert_holds(error.message, "one, two");
    source.entry = "three";
    assert_false(translate(source, &CUDA));
    assert_holds(error.message, "no kernel 'three'");
    source.entry = "two";
    assert_true(translate(source, &CUDA));
    assert_int_equal(signature.param_count, 2);
    assert_null(strstr(output.data, "only_in_one"));
    assert_holds(output.data, "#define LATE 3");
}

static void literals_are_floats_unless_marked(void **state) {
    (void)state;
    kernel_source source = source_of("kernel void f() { g(0.5, 1e-3, 2.f, 0x1e, 7u, 0.1lf); }");
    source.macros = &(source_macro){"GAIN", "1.5"};
    source.macro_count = 1;
    assert_true(translate(source, &OPENCL));
    assert_holds(output.data, "g(0.5f, 1e-3f, 2.f, 0x1e, 7u, 0.1);");
    assert_holds(output.data, "#define GAIN 1.5f\n");
}

static void names_the_line_and_cause_of_a_fault(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"int f() { return 1; }", "my.tl: there is no 'kernel void"},
        {"\nkernel int f() {}", "my.tl:2: expected 'void'"},
        {"kernel void f(\nfloat *x) {}", "my.tl:2: expected a parameter's name"},
        {"kernel void f(float x[]) {}", "needs in, out or inout"},
        {"kernel void f(in half x[]) {}", "'half' is no element type"},
        {"kernel void f(T x) {}", "'T' cannot start a parameter"},
        {"kernel void f(in T x[4]) {}", "expected ']'"},
        {"kernel void f(int a,\n#if B\nint b\n#endif\n) {}", "my.tl:2: a directive cannot"},
        {"kernel void f() {\n{", "my.tl:1: this '{' is never closed"},
        {"kernel void f() {}\n}", "my.tl:2: this '}' closes nothing"},
        {"kernel void f() {}\nkernel void f() {}", "my.tl:2: the kernel 'f' is defined twice"},
        {"kernel void f() { {\nshared float t[2]; } }", "my.tl:2: declare shared memory"},
        {"kernel void f(in T x[]) {\n\nx[0]; }", "my.tl:3: reach the buffer 'x' through load"},
        {"kernel void f(in T x[]) { store(x, 0, 1.0); }", "'x' is declared 'in'"},
        {"kernel void f(int n) { g((float)n); }", "write a cast as float(x)"},
        {"kernel void f() { unsigned n; }", "has no 'unsigned'"},
        {"\n/* open", "my.tl:2: this comment is never closed"},
        {"#endif", "#endif without #if"},
        {"#include <math.h>", "no system headers"},
        {"\n#include \"absent.inc\"", "my.tl:2: cannot find the included file 'absent.inc'"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_false(translate(source_of(CASES[i][0]), &CUDA));
        assert_int_equal(error.kind, ERROR_BUILD);
        assert_holds(error.message, CASES[i][1]);
    }
}

static void rejects_every_truncation(void **state) {
    (void)state;
    const char *code = "#define N 4\nconst int K = 2; struct s { int a; }; int g() { return 1; }\n"
                       "kernel void f(in T x[], int n) {\n#if N\nshared int t[N];\n#endif\n}";
    arena pool = {0};
    for (size_t length = 0; length < strlen(code); length++)
        assert_false(translate(source_of(arena_copy(&pool, code, length)), &GLSL));
    assert_true(translate(source_of(code), &GLSL));
    arena_free(&pool);
}

static void needs_a_group_size_and_the_types(void **state) {
    (void)state;
    kernel_source source = source_of("kernel void f(in T x[]) {}");
    source.dtype = DTYPE_F64;
    assert_false(translate(source, &OPENCL));
    assert_int_equal(error.kind, ERROR_UNSUPPORTED);
    assert_true(translate(source, &CUDA));
    source.local[0] = 0;
    assert_false(translate(source, &CUDA));
    assert_holds(error.message, "needs `local`");
}

static void write_file(arena *pool, const char *folder, const char *name, const char *contents) {
    const char *path = path_join(pool, folder, name);
    assert_true(folder_create(path_folder(pool, path), 0700, &error));
    assert_true(file_write_atomic(path, contents, strlen(contents), 0600, &error));
}

static void follows_includes_on_disk(void **state) {
    (void)state;
    arena pool = {0};
    const char *folder = folder_create_temporary(&pool, &error);
    assert_non_null(folder);
    write_file(&pool, folder, "near.inc", "#include \"near.inc\"\r\n#include \"far.inc\"\r\n");
    write_file(&pool, folder, "lib/far.inc", "#pragma once\n\nconst int far_mark = 1;\n");
    kernel_source source = source_of(
        "#include \"near.inc\"\n#include \"lib/../lib/far.inc\"\nkernel void f() { own_mark; }");
    const char *library = path_join(&pool, folder, "lib");
    source.path = path_join(&pool, folder, "my.tl");
    source.include_folders = &library;
    source.include_count = 1;
    bool ok = translate(source, &CUDA);
    folder_remove(folder);
    arena_free(&pool);
    assert_true(ok);
    assert_holds(output.data, "lib/far.inc\"\n");
    assert_int_equal(line_of("far_mark"), 3);
    assert_int_equal(line_of("own_mark"), 3);
}

static void built_ins_need_no_files(void **state) {
    (void)state;
    const embedded_file *file = embedded_find("kernels/matvec_q4_0/parallel.tl");
    assert_non_null(file);
    kernel_source source = source_of(file->data);
    source.path = file->path;
    source.entry = "matvec";
    int here = open(".", O_RDONLY);
    assert_int_equal(chdir("tests"), 0);
    bool ok = translate(source, &OPENCL);
    assert_int_equal(fchdir(here), 0);
    close(here);
    assert_true(ok);
    assert_holds(output.data, "\"kernels/shared/row_dots.inc\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(describes_the_signature),
        cmocka_unit_test(keeps_line_numbers),
        cmocka_unit_test(entry_chooses_one_kernel),
        cmocka_unit_test(literals_are_floats_unless_marked),
        cmocka_unit_test(names_the_line_and_cause_of_a_fault),
        cmocka_unit_test(rejects_every_truncation),
        cmocka_unit_test(needs_a_group_size_and_the_types),
        cmocka_unit_test(follows_includes_on_disk),
        cmocka_unit_test(built_ins_need_no_files),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    text_free(&output);
    return failed;
}
