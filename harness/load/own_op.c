#include "harness/load/own_op.h"

#include "base/file.h"
#include "base/text_file.h"
#include "harness/load/includes.h"
#include "harness/load/python_op.h"
#include "source/compiler/shared_object.h"
#include "source/lexer.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *real_path;
    const char *symbol; /* the name in its OP_DEFINE */
    bool is_alone;      /* in its file */
    op_origin origin;
    op_definition def;
    op_spec spec;
} own_op;

static struct {
    arena pool;
    ARRAY(const own_op *) ops;
} loaded;

/* As the built-in references are compiled: no fused multiply-adds. */
static const char *const C_FLAGS[] = {"-std=gnu11",
                                      "-O2",
                                      "-fPIC",
                                      "-ffp-contract=off",
                                      "-fno-math-errno",
                                      "-Werror=implicit-function-declaration",
                                      "-Werror=incompatible-pointer-types",
                                      "-Werror=int-conversion"};

/* By the names of the functions that it could call for a file, a variable or another program. */
static bool may_read_outside(const text *binary) {
    static const char *const NAMES[] = {"open",  "env",     "system", "exec",
                                        "spawn", "syscall", "dlsym"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (memmem(binary->data, binary->length, NAMES[i], strlen(NAMES[i])))
            return true;
    return false;
}

static void *compile(const char *path, const char *contents, op_origin *origin, tl_error *err) {
    arena *pool = &loaded.pool;
    kernel_text source = {.language = LANGUAGE_C, .path = path, .text = contents};
    includes_hash(&source, false);
    if (!text_file_check_sizes(err))
        return NULL;
    shared_object_request request = {
        .compiler = shared_object_compiler("CC", "cc"),
        .extension = ".c",
        .source = arena_format(pool, "#line 1 \"%s\"\n%s",
                               strpbrk(path, "\"\\\n") ? "the op" : path, contents),
    };
    origin->hash = source.hash;
    for (size_t i = 0; i < COUNT_OF(C_FLAGS); i++)
        ARRAY_PUSH(&request.flags, C_FLAGS[i]);
    ARRAY_PUSH(&request.flags, "-iquote");
    ARRAY_PUSH(&request.flags, path_folder(pool, path));
    ARRAY_PUSH(&request.libraries, "-lm");
    text binary = {0}, log = {0};
    bool ok = shared_object_compile(&request, &binary, &log, err);
    fputs(text_string(&log), stderr);
    if (!ok && err->kind == ERROR_BUILD)
        error_set(err, "it does not compile; the compiler's messages are above");
    void *library = ok ? shared_object_load(&binary, err) : NULL;
    digest_add(&origin->binary, binary.data, binary.length);
    origin->cacheable = library && !may_read_outside(&binary);
    text_free(&binary);
    text_free(&log);
    free(request.flags.items);
    free(request.libraries.items);
    return library;
}

static const op_definition *symbol_of(void *library, const char *name) {
    return dlsym(library, arena_format(&loaded.pool, "op_%s", name));
}

/* The names in the source's OP_DEFINE(name)s that the compiler has kept. */
static string_list defined_names(void *library, const char *contents) {
    string_list names = {0};
    lexer in = lexer_open(contents);
    for (lexeme piece; (piece = lexer_next(&in)).kind != TOKEN_END;) {
        if (!lexeme_is(piece, "OP_DEFINE") || !lexer_accept(&in, "("))
            continue;
        const char *name = lexeme_text(&loaded.pool, lexer_next(&in));
        if (symbol_of(library, name) && string_list_find(&names, name) < 0)
            ARRAY_PUSH(&names, name);
    }
    return names;
}

static bool is_all_verified(const op_definition *def) {
    for (const op_tensor *t = def->outputs; t < def->outputs + OP_MAX_TENSORS && t->name; t++)
        if (!t->verified)
            return false;
    return true;
}

static bool load_c(own_op *op, const char *path, const char *contents, const char *only,
                   tl_error *err) {
    void *library = compile(path, contents, &op->origin, err);
    if (!library)
        return false;
    string_list names = defined_names(library, contents);
    bool ok = names.count || error_set(err, "it defines no op: write OP_DEFINE(name) = {...};");
    if (ok && only && string_list_find(&names, only) < 0)
        ok = error_unknown_name(err, "op", only, names.items, names.count);
    if (ok && !only && names.count > 1)
        ok = error_set(err, "it defines %zu ops: say which, as in %s#%s", names.count, path,
                       names.items[0]);
    if (ok) {
        const char *name = op->symbol = only ? only : names.items[0];
        op->is_alone = names.count == 1;
        op->def = *symbol_of(library, name);
        op->def.name = op->def.name ? op->def.name : name;
        ok = op->def.compute || is_all_verified(&op->def) ||
             error_set(err, "it has no function in .compute");
    }
    free(names.items);
    return ok;
}

static bool has_range(const op_definition *def, const char *input, int *count) {
    bool found = false;
    for (*count = 0; *count < OP_MAX_TENSORS && def->ranges[*count].input; ++*count)
        found |= string_equal(def->ranges[*count].input, input);
    return found;
}

/* Patterns are made for floats. Bytes can take any value; wider integers are often indices. */
static bool default_ranges(op_definition *def, tl_error *err) {
    for (const op_tensor *t = def->inputs; t < def->inputs + OP_MAX_TENSORS && t->name; t++) {
        dtype type = DTYPE_F32;
        int count = 0;
        const char *named = t->dtype ? t->dtype : def->dtypes;
        tl_error reported_later;
        if (!dtype_parse(string_trim(&loaded.pool, named, strcspn(named, ",")), &type,
                         &reported_later) ||
            DTYPES[type].is_float || t->structure || has_range(def, t->name, &count))
            continue;
        if (DTYPES[type].size > 1 || count == OP_MAX_TENSORS)
            return error_set(err, "the integer input %s needs an entry in ranges, or a structure",
                             t->name);
        def->ranges[count] =
            (op_range){t->name, arena_format(&loaded.pool, "%.0f", dtype_least(type)),
                       arena_format(&loaded.pool, "%.0f", dtype_largest(type))};
    }
    return true;
}

static bool has_float_data(const op_spec *op, bool with_range) {
    FOR_EACH_TENSOR (i, op->inputs) {
        const tensor_spec *t = &op->tensors[i];
        if (DTYPES[t->has_own_dtype ? t->dtype : op->default_dtype].is_float &&
            (t->low != NULL) == with_range && t->def->role == OP_DATA)
            return true;
    }
    return false;
}

static bool has_float_input(const op_spec *op) {
    FOR_EACH_TENSOR (i, op->inputs)
        if (DTYPES[op->tensors[i].has_own_dtype ? op->tensors[i].dtype : op->default_dtype]
                .is_float)
            return true;
    return false;
}

/* An op that lists no patterns gets every one that can change its inputs, but `exact`: only the op
 * knows whether it sums exactly. Each case then shows whether the reference suits its pattern. */
static void default_patterns(own_op *op) {
    const unsigned advisory = OP_PATTERN(INF) | OP_PATTERN(NAN) | OP_PATTERN(MASKED_ROWS);
    op_definition *def = &op->def;
    if (def->patterns)
        return;
    unsigned hard = has_float_data(&op->spec, false)  ? (1U << PATTERN_COUNT) - 1
                    : has_float_data(&op->spec, true) ? RANGE_PATTERNS | OP_PATTERN(TIES)
                    : has_float_input(&op->spec)      ? OP_PATTERN(TIES)
                                                      : 0;
    hard &= ~(OP_PLAIN_PATTERNS | OP_PATTERN(EXACT) | def->advisory_patterns);
    if (op->origin.is_problem) /* none promises anything for infinities, or near them */
        hard &= ~(advisory | OP_PATTERN(MASKED) | OP_PATTERN(HUGE));
    op->origin.default_patterns = hard;
    def->patterns = OP_PLAIN_PATTERNS | (hard & ~advisory);
    def->advisory_patterns |= hard & advisory;
}

static bool apply_defaults(own_op *op, tl_error *err) {
    op_definition *def = &op->def;
    text example = {0};
    for (op_param *p = def->params; p < def->params + OP_MAX_PARAMS && p->name; p++) {
        if (p->kind != OP_SIZE)
            continue;
        p->model_sizes = p->model_sizes ? p->model_sizes : "1024";
        text_printf(&example, "%s = 64, ", p->name);
    }
    const char *small = text_finish(&example, &loaded.pool);
    def->example = def->example ? def->example : small;
    def->summary = def->summary ? def->summary : op->origin.source;
    def->dtypes = def->dtypes ? def->dtypes : "f32, f16, bf16";
    def->flops = def->flops ? def->flops : "0";
    def->rows = def->rows ? def->rows : "1";
    def->roundoffs = def->roundoffs > 0 ? def->roundoffs : 3;
    if (def->tolerance.correlation == 0 && def->tolerance.error == 0)
        def->tolerance = (op_tolerance){0.9999, 1e-5};
    if ((def->patterns | def->advisory_patterns) >> PATTERN_COUNT)
        return error_set(err, "its patterns must be made with OP_PATTERN(NAME)");
    if (!(def->tolerance.error >= 0 && def->tolerance.error < 0.05 &&
          def->tolerance.correlation <= 1))
        return error_set(err,
                         "its tolerance needs a correlation of at most 1 and an error under 0.05");
    bool draws_its_own = def->adjust_input || python_op_has(op->origin.host, PYTHON_ADJUST);
    return draws_its_own || default_ranges(def, err);
}

/* Results know a user's op by its name. Their `op_file` tells it from a built-in one. */
static bool check_name_is_free(const op_spec *op, tl_error *err) {
    tl_error unknown;
    const op_spec *other = own_op_find_loaded(op->name, &unknown);
    return !other ||
           error_set(err, "%s also defines an op called %s", other->own->source, op->name);
}

static bool load(own_op *op, const char *path, const char *contents, const char *only,
                 tl_error *err) {
    if (op->origin.is_problem || string_ends_with(path, ".py")) {
        op->is_alone = !only;
        op->symbol = only ? arena_string(&loaded.pool, only) : NULL;
        kernel_text source = {.language = LANGUAGE_PYTHON, .path = path, .text = contents};
        includes_hash(&source, false);
        op->origin.hash = source.hash;
        if (!text_file_check_sizes(err))
            return false;
        if (!(op->origin.host = python_op_start(&loaded.pool, path, only, &op->def, err)))
            return false;
    } else if (!load_c(op, path, contents, only, err)) {
        return false;
    }
    if (!apply_defaults(op, err) || !op_spec_parse(&loaded.pool, &op->def, &op->spec, err))
        return false;
    op->spec.own = &op->origin;
    default_patterns(op);
    return check_name_is_free(&op->spec, err);
}

const op_spec *own_op_load(const char *folder, const char *name, tl_error *err) {
    arena *pool = &loaded.pool;
    const char *source = path_join(pool, folder, name + (string_starts_with(name, "./") ? 2 : 0));
    const char *mark = strrchr(path_name(source), '#');
    const char *only = mark && !file_exists(source) ? mark + 1 : NULL;
    const char *path = only ? arena_copy(pool, source, (size_t)(mark - source)) : source;
    char real_path[PATH_MAX];
    if (!string_ends_with(path, ".c") && !string_ends_with(path, ".py")) {
        error_set(err, "'%s' is no built-in op, and an op's file ends in .c or .py", name);
        return NULL;
    }
    if (!realpath(path, real_path))
        string_copy(real_path, sizeof(real_path), path);
    for (size_t i = 0; i < loaded.ops.count; i++) {
        const own_op *op = loaded.ops.items[i];
        if (string_equal(op->real_path, real_path) &&
            (only ? string_equal(op->symbol, only) : op->is_alone))
            return &op->spec;
    }
    const char *contents = text_file_read(pool, path, err);
    if (!contents)
        return NULL;
    own_op *op = arena_alloc(pool, 1, sizeof(*op));
    op->real_path = arena_string(pool, real_path);
    op->origin.source = source;
    if (!load(op, path, contents, only, err)) {
        error_prefix(err, "%s", path);
        return NULL;
    }
    ARRAY_PUSH(&loaded.ops, op);
    return &op->spec;
}

const op_spec *own_op_load_problem(const char *path, const char *workloads, tl_error *err) {
    arena *pool = &loaded.pool;
    const char *real_path = path_resolve(pool, path);
    const char *part = arena_format(pool, "problem=%s", workloads ? workloads : "");
    bool is_definition = strcasecmp(path_extension(path), ".json") == 0;
    FOR_EACH (known, loaded.ops)
        if (string_equal(known->real_path, real_path) && string_equal(known->symbol, part))
            return &known->spec;
    if (!is_definition && (workloads || strcasecmp(path_extension(path), ".py") != 0)) {
        error_set(err,
                  "%s: a problem is a .py file of KernelBench, or a .json definition, which alone "
                  "takes --workloads",
                  path);
        return NULL;
    }
    const char *contents = text_file_read(pool, path, err);
    if (!contents)
        return NULL;
    own_op *op = arena_alloc(pool, 1, sizeof(*op));
    op->real_path = real_path;
    op->origin = (op_origin){arena_string(pool, path), .is_problem = true,
                             .workloads = workloads ? arena_string(pool, workloads) : NULL};
    if (!load(op, path, contents, part, err)) {
        error_prefix(err, "%s", path);
        return NULL;
    }
    ARRAY_PUSH(&loaded.ops, op);
    return &op->spec;
}

const op_spec *own_op_find_loaded(const char *name, tl_error *err) {
    for (size_t i = 0; i < loaded.ops.count; i++)
        if (string_equal(loaded.ops.items[i]->spec.name, name))
            return &loaded.ops.items[i]->spec;
    error_set(err, "the kernel's header no longer names a file that defines the op %s", name);
    return NULL;
}
