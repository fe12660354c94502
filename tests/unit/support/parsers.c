#include "tests/unit/support/parsers.h"

#include "backends/shared/glsl/compiler.h"
#include "backends/sim/languages/clang_rewrite.h"
#include "backends/sim/languages/front_end.h"
#include "backends/sim/languages/metal_rewrite.h"
#include "backends/sim/program/program.h"
#include "base/embedded.h"
#include "harness/load/gguf.h"
#include "harness/load/header_comment.h"
#include "harness/load/kernel_files.h"
#include "harness/load/kernel_load.h"
#include "harness/load/npy.h"
#include "harness/load/safetensors.h"
#include "harness/load/suite.h"
#include "harness/worker/build_message.h"
#include "tests/unit/support/sample_llvm.h"
#include "tests/unit/support/sample_metal.h"
#include "tests/unit/support/sample_ptx.h"
#include "tests/unit/support/sample_shaders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void promise(bool kept, const char *what) {
    if (kept)
        return;
    fprintf(stderr, "broken promise: %s\n", what);
    abort();
}

static bool explained(bool accepted, const tl_error *err) {
    promise(accepted || err->message[0], "a refusal names its cause");
    return accepted;
}

/* As text_file_read gives it, a text has no NUL. */
static char *as_text(arena *pool, const void *bytes, size_t length) {
    return arena_copy(pool, bytes, strnlen(bytes, length));
}

static bool parse_expression(const void *bytes, size_t length) {
    arena pool = {0};
    tl_error err = {0};
    number value, again;
    text printed = {0};
    bool ok = explained(expr_constant(as_text(&pool, bytes, length), &value, &err), &err);
    if (ok && isfinite(number_value(value)) && (value.is_real || value.integer != INT64_MIN)) {
        number_format(value, &printed);
        promise(expr_constant(printed.data, &again, &err) &&
                    number_value(again) == number_value(value),
                "a printed number reads back");
    }
    text_free(&printed);
    arena_free(&pool);
    return ok;
}

static void give_expressions(sample_taker *take, void *context) {
    static const char *const SAMPLES[] = {"cdiv(4_096, 3) * (1 << 20) % 7",
                                          "1e3 > 0x10 && !false ? pow2(100) : ~sizeof(float)",
                                          "min(sqrt(2.5f), max(log2(8), pow(2, -3))) / 3 || 0 == 0",
                                          "9223372036854775807 - 1 ^ 5 >> 2"};
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++)
        take(context, SAMPLES[i], strlen(SAMPLES[i]));
}

static void bind_example(arena *pool, const kernel *k) {
    static const device_info CARD = {.backend = "cuda",
                                     .languages = ~0U,
                                     .subgroup_size = 32,
                                     .compute_units = 8,
                                     .max_local = 1024,
                                     .max_shared = 49152,
                                     .max_groups = {65535, 65535, 65535}};
    static bound_kernel bound;
    tl_error err = {0};
    input_pins pins;
    test_case c = case_new(k->op, 1);
    c.dtype = (dtype)__builtin_ctz(k->dtypes);
    explained(case_assign(&c, &k->op->example, ~0U, &err) && case_complete(&c, &err) &&
                  kernel_admits(k, &c, &CARD, &err) && kernel_pins(k, &c, &pins, &err) &&
                  kernel_bind(pool, k, &c, &CARD, &bound, &err),
              &err);
}

static bool parse_header(const void *bytes, size_t length) {
    arena pool = {0};
    kernel_list loaded = {0};
    tl_error err = {0};
    int line = 0;
    const char *source = as_text(&pool, bytes, length);
    bool is_python = source[0] == '#';
    const char *yaml =
        (is_python ? header_comment_find_python : header_comment_find)(&pool, source, &line);
    kernel *k = arena_alloc(&pool, 1, sizeof(*k));
    *k = (kernel){.name = "k",
                  .source = {is_python ? LANGUAGE_PYTHON : LANGUAGE_PORTABLE, "k", source,
                             .size = strlen(source)}};
    bool ok = yaml && explained(kernel_add_commented(&(kernel_loader){.pool = &pool}, k, yaml, line,
                                                     &loaded, &err),
                                &err);
    if (ok)
        bind_example(&pool, k);
    free(loaded.items);
    arena_free(&pool);
    return ok;
}

static void give_headers(sample_taker *take, void *context) {
    static const char PYTHON[] = "# tlbench\n# op: add\ndef add(a, b, *, y=None):\n    pass\n";
    take(context, PYTHON, strlen(PYTHON));
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
        if (string_ends_with(file->path, ".tl") && string_starts_with(file->data, "/* tlbench"))
            take(context, file->data, (size_t)(strstr(file->data, "*/") + 2 - file->data));
}

static bool parse_suite(const void *bytes, size_t length) {
    arena pool = {0};
    suite made;
    tl_error err = {0};
    bool ok =
        explained(suite_parse(&pool, as_text(&pool, bytes, length), "s", 1, &made, &err), &err);
    for (size_t i = 0; ok && i < made.cases.count; i++) {
        const test_case *c = &made.cases.items[i];
        for (int t = 0; t < c->op->tensor_count; t++) {
            double count = 1;
            for (int d = 0; d < c->tensors[t].rank; d++)
                count *= (double)c->tensors[t].dims[d];
            promise(count >= 0 && count == (double)c->tensors[t].count, "no shape overflows");
        }
    }
    suite_free(&made);
    arena_free(&pool);
    return ok;
}

static void give_suites(sample_taker *take, void *context) {
    static const char ANCHORS[] = "cases:\n- &a {op: add, params: {n: [1, 1 << 9]}}\n"
                                  "- {<<: *a, tolerance: {error: 1e-3}, dtype: [f16, bf16]}\n";
    take(context, ANCHORS, strlen(ANCHORS));
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
        if (string_starts_with(file->path, "suites/") && !strstr(file->data, "include"))
            take(context, file->data, strlen(file->data));
}

/* Reading all that a layout promises stays inside the file, which the sanitizer sees. */
static bool read_all(bool parsed, const tensor_layout *layout, const void *bytes, size_t length) {
    if (!parsed)
        return false;
    promise(layout->count >= 1 && layout->offset + tensor_layout_bytes(layout) <= length,
            "a tensor lies inside its file");
    double *values = xcalloc((size_t)layout->count, sizeof(double));
    tensor_layout_read(layout, bytes, 0, layout->count, values);
    free(values);
    return true;
}

static bool parse_npy(const void *bytes, size_t length) {
    tensor_layout layout;
    tl_error err = {0};
    return read_all(explained(npy_parse(bytes, length, &layout, &err), &err), &layout, bytes,
                    length);
}

/* A header after its length, in `size_bytes` bytes, and then 48 bytes of data. */
static void give_file(sample_taker *take, void *context, const char *magic, size_t magic_bytes,
                      size_t size_bytes, const char *header) {
    static const char DATA[48] = {1, 2, 3};
    uint64_t size = strlen(header);
    text file = {0};
    text_append_bytes(&file, magic, magic_bytes);
    text_append_bytes(&file, &size, size_bytes);
    text_append(&file, header);
    text_append_bytes(&file, DATA, sizeof(DATA));
    take(context, file.data, file.length);
    text_free(&file);
}

static void give_npys(sample_taker *take, void *context) {
    give_file(take, context, NPY_MAGIC "\1", 8, 2,
              "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }\n");
    give_file(take, context, NPY_MAGIC "\3", 8, 4,
              "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 4)}\n");
}

static bool parse_safetensors(const void *bytes, size_t length) {
    tensor_layout layout;
    tl_error err = {0};
    return read_all(explained(safetensors_parse(bytes, length, "w", &layout, &err), &err), &layout,
                    bytes, length);
}

static void give_safetensors(sample_taker *take, void *context) {
    give_file(take, context, "", 0, 8,
              "{\"__metadata__\":{},\"w\":{\"dtype\":\"BF16\",\"shape\":[2,12],"
              "\"data_offsets\":[0,48]}}");
}

static bool parse_gguf(const void *bytes, size_t length) {
    tensor_layout layout;
    tl_error err = {0};
    return read_all(explained(gguf_parse(bytes, length, "w", &layout, &err), &err), &layout, bytes,
                    length);
}

#define U32(byte) byte "\0\0\0"
#define U64(byte) U32(byte) "\0\0\0\0"

/* One key, whose value is an array of one string, and one tensor of two q4_0 blocks. */
static void give_ggufs(sample_taker *take, void *context) {
    // clang-format off
    static const char GGUF[128 + 2 * 18] = GGUF_MAGIC U32("\3") U64("\1") U64("\1")
        U64("\1") "k" U32("\11") U32("\10") U64("\1") U64("\1") "v"
        U64("\1") "w" U32("\2") U64("\40") U64("\2") U32("\2") U64("\0");
    // clang-format on
    take(context, GGUF, sizeof(GGUF));
}

/* The frame, as either side receives it, and then the one body that has a structure of its own. */
static bool parse_message(const void *bytes, size_t length) {
    enum { FITS_IN_A_SOCKET = 1 << 16 };
    int ends[2];
    promise(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
                write(ends[0], bytes, MIN(length, FITS_IN_A_SOCKET)) >= 0,
            "a socket takes the bytes");
    close(ends[0]);
    arena pool = {0};
    message received = {0};
    build_request request;
    kernel_source source;
    tl_error err = {0};
    bool ok = message_receive(ends[1], &received) &&
              explained(build_message_unpack(&pool, &received.body, &request, &source, &err), &err);
    size_t total = ok ? strlen(source.path) + source.size : 0;
    for (size_t i = 0; ok && i < source.macro_count; i++)
        total += strlen(source.macros[i].name) + strlen(source.macros[i].value);
    for (size_t i = 0; ok && i < source.option_count; i++)
        total += strlen(source.options[i]);
    promise(total <= length, "a request's strings lie inside it");
    close(ends[1]);
    text_free(&received.body);
    arena_free(&pool);
    return ok;
}

static void give_messages(sample_taker *take, void *context) {
    const char *words[] = {"WG", "64"};
    kernel_text source = {LANGUAGE_OPENCL, "k.cl", "kernel", 6, 1, 2, words, .options = words};
    build_spec build = {"entry", 1, 1, words, words + 1, .constants = &(bound_constant){1, 2}};
    text body = {0};
    char frame[4096];
    int ends[2];
    build_message_pack(&source, &build, DTYPE_F32, NULL, &body);
    promise(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
                message_send(ends[0], REQUEST_BUILD, body.data, body.length, -1),
            "a message is sent");
    ssize_t length = read(ends[1], frame, sizeof(frame));
    take(context, frame, (size_t)MAX(length, 0));
    close(ends[0]);
    close(ends[1]);
    text_free(&body);
}

static bool parse_spirv(const void *bytes, size_t length) {
    static const device_info TARGET = {.subgroup_size = 32, .max_local = 1024, .max_shared = 49152};
    kernel_source source = {LANGUAGE_SPIRV, "k.spv", bytes, .size = length};
    compiled_kernel made = {0};
    tl_error err = {0};
    bool ok = explained(
        spirv_front_end.translate(&(translation_request){&TARGET, .source = &source}, &made, &err),
        &err);
    promise(ok || err.kind == ERROR_BUILD || err.kind == ERROR_UNSUPPORTED,
            "a module is broken or beyond the simulator");
    if (ok)
        program_free(program_load(&(program_request){made.binary.data, made.symbol.data,
                                                     source.path, .subgroup_size = 32},
                                  &err));
    compiled_kernel_free(&made);
    return ok;
}

static void give_spirvs(sample_taker *take, void *context) {
    text module = {0}, log = {0};
    sample_cooperative_product(32, &module);
    take(context, module.data, module.length);
    for (const char *const *code = SAMPLE_SHADERS; *code; code++) {
        arena pool = {0};
        glsl_lines lines = {0};
        tl_error err;
        bool from_cache;
        glsl_lines_add(&pool, &lines, *code);
        promise(glsl_compile(&lines, &(glsl_target){.vulkan_minor = 3}, &module, &from_cache, &log,
                             &err),
                "a sample compiles");
        take(context, module.data, module.length);
        free(lines.items);
        arena_free(&pool);
    }
    text_free(&module);
    text_free(&log);
}

static bool parse_ptx(const void *bytes, size_t length) {
    arena pool = {0};
    tl_error err = {0};
    program_request request = {arena_copy(&pool, bytes, length), "k", "k.ptx", .subgroup_size = 32};
    program *loaded = program_load(&request, &err);
    bool ok = explained(loaded, &err);
    for (size_t i = 0; loaded && i < loaded->code.count; i++) {
        const instruction *in = &loaded->code.items[i];
        promise(in->run != RUN_BRANCH || in->target < loaded->code.count,
                "a branch stays in the code");
        for (const operand *used = in->results; used < in->sources + in->source_count; used++)
            promise(used->slot + operand_rows(*used) <= loaded->row_count,
                    "an operand has its rows");
    }
    program_free(loaded);
    arena_free(&pool);
    return ok;
}

static void give_ptxs(sample_taker *take, void *context) {
    for (const char *const *module = SAMPLE_PTX; *module; module++)
        take(context, *module, strlen(*module));
}

static bool rewrite_llvm(const char *code, bool is_literal) {
    ir_module module = {0};
    rewriting build = {&module, is_literal, .takes_ptx = true, .counts_rounds = is_literal,
                       .source = "k tile"};
    text out = {0};
    tl_error err = {0};
    ir_read(&module, code, false);
    ir_symbol *entry = ir_find(&module, "k", 1);
    ir_use(&module, entry);
    bool ok = entry && explained(rewrite_module(&build, entry, &out, &err), &err);
    if (ok) {
        ir_params(&module, entry);
        ir_result_type(&module, entry);
        ir_tuple(&module, ir_attachment(entry->head, "kernel_arg_name"));
        rewrite_ptx(&build, entry, ".entry k()\n{\n}\n", &out);
    }
    text_free(&build.constants);
    text_free(&out);
    ir_free(&module);
    return ok;
}

static bool parse_llvm(const void *bytes, size_t length) {
    arena pool = {0};
    const char *code = as_text(&pool, bytes, length);
    bool ok = rewrite_llvm(code, false) && rewrite_llvm(code, true);
    arena_free(&pool);
    return ok;
}

static void give_llvms(sample_taker *take, void *context) {
    for (const char *const *module = SAMPLE_LLVM; *module; module++)
        take(context, *module, strlen(*module));
}

static size_t count_lines(const char *code) {
    size_t count = 0;
    for (; *code; code++)
        count += *code == '\n';
    return count;
}

static bool parse_metal(const void *bytes, size_t length) {
    arena pool = {0};
    tl_error err = {0};
    metal_rewriting made;
    const char *code = as_text(&pool, bytes, length);
    kernel_source source = {LANGUAGE_METAL, "k.metal", code, .entry = "k", .pointer_args = 1};
    bool ok = explained(metal_rewrite(&pool, code, &source, &made, &err), &err);
    promise(ok || err.kind == ERROR_BUILD || err.kind == ERROR_UNSUPPORTED,
            "a source is broken or beyond the simulator");
    promise(!ok || strchr(code, '\\') || strstr(code, "R\"") ||
                count_lines(strstr(made.unit, "<metal.inc>")) == 1 + count_lines(code),
            "a source keeps its lines");
    arena_free(&pool);
    return ok;
}

static void give_metals(sample_taker *take, void *context) {
    for (const char *const *code = SAMPLE_METAL; *code; code++)
        take(context, *code, strlen(*code));
}

const parser_target PARSER_TARGETS[] = {
    {"expression", parse_expression, give_expressions},
    {"header", parse_header, give_headers},
    {"suite", parse_suite, give_suites},
    {"npy", parse_npy, give_npys},
    {"gguf", parse_gguf, give_ggufs},
    {"safetensors", parse_safetensors, give_safetensors},
    {"message", parse_message, give_messages},
    {"spirv", parse_spirv, give_spirvs},
    {"ptx", parse_ptx, give_ptxs},
    {"llvm", parse_llvm, give_llvms},
    {"metal", parse_metal, give_metals},
    {0},
};
