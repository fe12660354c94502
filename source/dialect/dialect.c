/* Rewrites what macros cannot: signatures, shared arrays, names and literals. The preludes in
 * source/dialect/prelude/ do the rest. */
#include "source/dialect/dialect.h"

#include "base/embedded.h"
#include "source/dialect/outline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What follows is none of the user's, so a finding there names the line that called it. */
#define OWN_LINES "#line 1 \"<dialect>\"\n"

typedef struct {
    const kernel_source *source;
    const device_info *target;
    bool glsl;
    arena pool;
    token_list tokens;
    outline file;
    text *out;
    int at_file, at_line; /* where the compiler believes the output to be; line 0 if unknown */
    bool in_directive;
} translation;

enum { TILE_TEAM = 32 }; /* the threads that hold a tile */
#define CODE_WORDS                                                                                 \
    "f8e4m3_bits f8e5m2_bits f4e2m1_bits e8m0_bits f8e4m3_from_bits f8e5m2_from_bits "             \
    "f4e2m1_from_bits e8m0_from_bits"
#define TILE_WORDS "sum_tile left_tile right_tile"

/* Words whose support costs shared memory, bindings or compile time, or takes names that other
 * kernels may use. */
static const struct {
    const char *macro, *words;
} FEATURES[] = {
    {"TL_USES_REDUCTION", "group_sum group_max group_min team_sum team_max tile_row_sum "
                          "tile_row_max"},
    {"TL_USES_PIECES", "load_piece store_piece pack_piece load_words " TILE_WORDS},
    {"TL_USES_WORDS", "load_words"},
    {"TL_USES_TILES", TILE_WORDS},
    {"TL_USES_LEFT_OF", "left_of"},
    {"TL_USES_VECTORS", "load4 store4"},
    {"TL_USES_ANGLES", "sin cos"},
    {"TL_USES_LOGARITHMS", "log log2 pow"},
};

/* Spelling */

static const char *spell_name(translation *t, const token *name) {
    return outline_name_clashes(&t->file, name) ? arena_format(&t->pool, "%s_", name->text)
                                                : name->text;
}

/* As in GLSL, 0.1 is a float and 0.1lf a double. */
static const char *spell_number(translation *t, const char *number) {
    size_t length = strlen(number);
    if (t->glsl || strpbrk(number, "xX") || !strpbrk(number, ".eE"))
        return number;
    if (length > 2 && !strcasecmp(number + length - 2, "lf"))
        return arena_copy(&t->pool, number, length - 2);
    return isalpha((unsigned char)number[length - 1]) ? number
                                                      : arena_format(&t->pool, "%sf", number);
}

static const char *spell(translation *t, const token *at) {
    if (at->kind == TOKEN_NUMBER)
        return spell_number(t, at->text);
    if (at->kind != TOKEN_NAME)
        return at->text;
    if (outline_starts_shared(at))
        return "TL_SHARED";
    if (token_is(at, "unroll") && token_is(at + 1, "for") &&
        !(at->directive && string_equal(at->directive, "pragma")))
        return "TL_UNROLL";
    return spell_name(t, at);
}

/* Placing tokens on their own lines */

static void end_line(translation *t) {
    if (t->out->length && t->out->data[t->out->length - 1] != '\n') {
        text_append(t->out, "\n");
        t->at_line += t->at_line > 0;
    }
    t->in_directive = false;
}

/* Makes room for lines that the source does not have. */
static void leave_source(translation *t) {
    end_line(t);
    t->at_line = 0;
}

static void write_line_directive(translation *t, const token *at) {
    end_line(t);
    text_printf(t->out, "#line %d \"", at->line);
    for (const char *p = at->path; *p; p++)
        text_printf(t->out, *p == '"' || *p == '\\' ? "\\%c" : "%c", *p == '\n' ? ' ' : *p);
    text_append(t->out, "\"\n");
    t->at_file = at->file;
    t->at_line = at->line;
}

static void move_to(translation *t, const token *at) {
    if (!at->directive || at->opens_directive) {
        if (t->in_directive || at->opens_directive)
            end_line(t);
        if (!t->at_line || t->at_file != at->file || t->at_line > at->line)
            write_line_directive(t, at);
        for (; t->at_line < at->line; t->at_line++)
            text_append(t->out, "\n");
    }
    bool line_start = t->out->data[t->out->length - 1] == '\n';
    text_printf(t->out, "%*s", line_start ? at->column : at->spaced, "");
    t->in_directive = at->directive != NULL;
}

static void write_token(translation *t, const token *at) {
    move_to(t, at);
    text_append(t->out, spell(t, at));
    /* The compiler has not seen a #line in a branch that it skipped. */
    bool ends_directive = at->directive && (!at[1].directive || at[1].opens_directive);
    if (ends_directive && token_among(&(token){.text = at->directive}, "elif else endif"))
        leave_source(t);
}

/* Kernels */

typedef enum { PART_DIRECTIVES = 0, PART_SHARED = 1, PART_STATEMENTS = 2 } body_part;

/* Writes the directives of a kernel's body, and the given parts of it. */
static void write_body(translation *t, const outline_kernel *kernel, unsigned parts) {
    body_part part = PART_STATEMENTS;
    for (const token *at = kernel->open + 1; at <= kernel->close; at++) {
        if (outline_starts_shared(at))
            part = PART_SHARED;
        if (at->directive || (parts & part))
            write_token(t, at);
        if (!at->directive && token_is(at, ";"))
            part = PART_STATEMENTS;
    }
}

static bool is_written(const outline_param *param) {
    return param->access && !token_is(param->access, "in");
}

static void write_c_kernel(translation *t, const outline_kernel *kernel) {
    leave_source(t);
    for (int i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].access)
            text_printf(t->out, "#define tl_type_of_%s tl_%s\n",
                        spell_name(t, kernel->params[i].name), DTYPES[kernel->params[i].type].name);
    move_to(t, kernel->start);
    text_printf(t->out, "TL_KERNEL %s(", spell_name(t, kernel->name));
    for (int i = 0; i < kernel->param_count; i++) {
        const outline_param *param = &kernel->params[i];
        text_append(t->out, i ? ", " : "");
        if (param->access)
            text_printf(t->out, "TL_GLOBAL %sTL_STORED_%s *", is_written(param) ? "" : "const ",
                        DTYPES[param->type].name);
        else
            text_printf(t->out, "%s ", dtype_spelled(param->type, LANGUAGE_PORTABLE).type);
        text_append(t->out, spell_name(t, param->name));
    }
    text_append(t->out, ") { TL_KERNEL_START ");
    write_body(t, kernel, PART_SHARED | PART_STATEMENTS);
}

static void write_glsl_buffer(translation *t, const outline_param *param, int binding) {
    const char *type = DTYPES[param->type].name, *name = spell_name(t, param->name);
    const char *access = token_is(param->access, "in")      ? " readonly"
                         : token_is(param->access, "inout") ? " coherent"
                                                            : "";
    const char *layout = arena_format(&t->pool, "layout(std430, binding = %d)%s", binding, access);
    text_printf(t->out, "TL_READ_%s(%s, %s)\n", type, name, layout);
    if (is_written(param))
        text_printf(t->out, "TL_WRITE_%s(%s, %s)\n", type, name, layout);
}

static void write_glsl_params(translation *t, const outline_kernel *kernel, text *copies) {
    text members = {0};
    int binding = 0;
    for (int i = 0; i < kernel->param_count; i++) {
        const outline_param *param = &kernel->params[i];
        if (param->access) {
            write_glsl_buffer(t, param, binding++);
            continue;
        }
        const char *type = dtype_spelled(param->type, LANGUAGE_PORTABLE).type,
                   *name = spell_name(t, param->name);
        text_printf(&members, " %s %s;", type, name);
        text_printf(copies, " %s %s = tl_scalars.%s;", type, name, name);
    }
    if (members.length)
        text_printf(t->out,
                    "#ifdef VULKAN\nlayout(push_constant)\n#else\nlayout(std140, binding = 0)\n"
                    "#endif\nuniform tl_scalar_block {%s } tl_scalars;\n",
                    members.data);
    text_free(&members);
}

static bool is_directive(const token *at, const char *word) {
    return at->opens_directive && token_is(at + 1, word) && at[2].kind == TOKEN_NAME;
}

/* Notes which of the macros that the body defines exist already. One that it replaces could not be
 * brought back. */
static void note_outer_macros(translation *t, const outline_kernel *kernel) {
    for (const token *at = kernel->open; at < kernel->close; at++) {
        if (is_directive(at, "define"))
            text_printf(t->out, "#ifdef %s\n#define TL_OUTER_%td\n#endif\n", spell_name(t, at + 2),
                        at - kernel->open);
        if (is_directive(at, "undef"))
            text_printf(t->out,
                        "#ifdef %s\n#error a kernel body cannot undefine the outer macro %s\n"
                        "#endif\n",
                        spell_name(t, at + 2), spell_name(t, at + 2));
    }
}

/* GLSL declares shared arrays outside main, so the body's directives are written twice. */
static void write_glsl_kernel(translation *t, const outline_kernel *kernel) {
    text copies = {0};
    leave_source(t);
    text_append(t->out, OWN_LINES);
    write_glsl_params(t, kernel, &copies);
    note_outer_macros(t, kernel);
    write_body(t, kernel, PART_SHARED);
    leave_source(t);
    for (const token *at = kernel->open; at < kernel->close; at++)
        if (is_directive(at, "define"))
            text_printf(t->out, "#ifndef TL_OUTER_%td\n#undef %s\n#endif\n", at - kernel->open,
                        spell_name(t, at + 2));
    move_to(t, kernel->start);
    text_printf(t->out, "void main() {%s ", text_string(&copies));
    write_body(t, kernel, PART_STATEMENTS);
    text_free(&copies);
}

static void write_definition_start(translation *t, const outline_definition *definition) {
    const char *name = spell_name(t, definition->name);
    move_to(t, definition->start);
    if (definition->kind == DEFINITION_FUNCTION)
        text_append(t->out, "TL_FUNCTION ");
    else if (definition->kind == DEFINITION_CONSTANT)
        text_append(t->out, "TL_CONSTANT ");
    else if (t->target->dialect_target == LANGUAGE_OPENCL)
        text_printf(t->out, "typedef struct %s %s; ", name, name);
}

static void write_source(translation *t) {
    const outline *file = &t->file;
    size_t kernels = 0, definitions = 0;
    for (const token *at = t->tokens.items; at->kind != TOKEN_END; at++) {
        if (definitions < file->definitions.count &&
            at == file->definitions.items[definitions].start)
            write_definition_start(t, &file->definitions.items[definitions++]);
        if (kernels == file->kernels.count || at != file->kernels.items[kernels].start) {
            write_token(t, at);
            continue;
        }
        const outline_kernel *kernel = &file->kernels.items[kernels++];
        if (kernel != file->entry)
            write_body(t, kernel, PART_DIRECTIVES);
        else if (t->glsl)
            write_glsl_kernel(t, kernel);
        else
            write_c_kernel(t, kernel);
        at = kernel->close;
    }
    end_line(t);
}

/* Preludes */

static void define_flag(translation *t, const char *name, bool value) {
    text_printf(t->out, "#define %s %d\n", name, value);
}

static bool mentions(const translation *t, const char *words) {
    for (const token *at = t->tokens.items; at->kind != TOKEN_END; at++)
        if (at->kind == TOKEN_NAME && token_among(at, words))
            return true;
    return false;
}

static bool uses_f64(const translation *t) {
    bool found = t->source->dtype == DTYPE_F64;
    for (int i = 0; i < t->file.entry->param_count; i++)
        found |= t->file.entry->params[i].type == DTYPE_F64;
    return found;
}

/* Only whole subgroups of consecutive threads. Vulkan does not say how it splits other shapes. */
static bool has_subgroups(const translation *t, const uint32_t local[3]) {
    const device_info *target = t->target;
    bool offered = target->dialect_target == LANGUAGE_OPENCL
                       ? target->takes_ptx || target->is_simulated
                       : target->has_subgroup_ops;
    return offered && target->subgroup_size > 0 && local[0] % target->subgroup_size == 0 &&
           (!t->glsl || local[1] * local[2] == 1);
}

static void write_settings(translation *t) {
    const uint32_t *given = t->source->local;
    uint32_t local[3] = {given[0], MAX(given[1], 1), MAX(given[2], 1)};
    bool narrow_output = false, inout = false;
    for (int i = 0; i < t->file.entry->param_count; i++) {
        const outline_param *param = &t->file.entry->params[i];
        narrow_output |= is_written(param) && DTYPES[param->type].size < 4;
        inout |= param->access && token_is(param->access, "inout");
    }
    text_printf(t->out,
                "#define TL_LOCAL_X %u\n#define TL_LOCAL_Y %u\n#define TL_LOCAL_Z %u\n"
                "#define TL_GROUP_SIZE %u\n#define TL_SUBGROUP_SIZE %d\n",
                local[0], local[1], local[2], local[0] * local[1] * local[2],
                (int)t->target->subgroup_size);
    if (has_subgroups(t, local))
        define_flag(t, "TLBENCH_SUBGROUPS", true);
    define_flag(t, "TL_HIP", t->target->dialect_target == LANGUAGE_HIP);
    define_flag(t, "TL_PTX", t->target->dialect_target == LANGUAGE_CUDA || t->target->takes_ptx);
    define_flag(t, "TL_MATRIX_UNITS", t->target->has_matrix_units);
    define_flag(t, "TL_EMULATED", t->target->emulated);
    define_flag(t, "TL_IS_F16", t->source->dtype == DTYPE_F16);
    define_flag(t, "TL_IS_BF16", t->source->dtype == DTYPE_BF16);
    define_flag(t, "TL_REAL_IS_F64", t->source->dtype == DTYPE_F64);
    define_flag(t, "TL_USES_F64", t->target->has_f64 && (uses_f64(t) || mentions(t, "double")));
    define_flag(t, "TL_NARROW_STORES", narrow_output && t->target->has_narrow_storage);
    define_flag(t, "TL_USES_INOUT", inout);
    for (size_t i = 0; i < COUNT_OF(FEATURES); i++)
        define_flag(t, FEATURES[i].macro, mentions(t, FEATURES[i].words));
}

static void define_dtype_macro(translation *t) {
    const char *name = DTYPES[t->source->dtype].macro;
    for (size_t i = 0; i < t->source->macro_count; i++)
        if (string_equal(t->source->macros[i].name, name))
            return;
    define_flag(t, name, true);
}

static bool write_prelude(translation *t, const char *name, tl_error *err) {
    const char *path = arena_format(&t->pool, "source/dialect/prelude/%s.inc", name);
    const embedded_file *prelude = embedded_find(path);
    if (!prelude)
        return error_set(err, "this binary was built without %s", path);
    text_append(t->out, prelude->data);
    return true;
}

static bool write_tile_preludes(translation *t, tl_error *err) {
    if (!mentions(t, TILE_WORDS))
        return true;
    if (t->source->dtype != DTYPE_F16 && t->source->dtype != DTYPE_BF16)
        return token_error(t->file.entry->start, err, "tiles need the dtype f16 or bf16, not %s",
                           DTYPES[t->source->dtype].name);
    if (t->source->local[0] % TILE_TEAM || t->source->local[1] > 1 || t->source->local[2] > 1)
        return token_error(t->file.entry->start, err,
                           "tiles need a `local` of one dimension that is a multiple of %d",
                           TILE_TEAM);
    if (!t->target->has_matrix_units)
        return write_prelude(t, "tiles_plain", err);
    return write_prelude(t, t->glsl ? "tiles_vulkan" : "tiles_ptx", err) &&
           write_prelude(t, "tiles_nvidia", err);
}

/* The rarer types cost compile time and take names, so only kernels that use them get them. */
static bool write_code_preludes(translation *t, tl_error *err) {
    const unsigned usual = 1U << DTYPE_F32 | 1U << DTYPE_F16 | 1U << DTYPE_BF16 | 1U << DTYPE_F64 |
                           1U << DTYPE_I8 | 1U << DTYPE_U8 | 1U << DTYPE_I32 | 1U << DTYPE_U32;
    bool wanted = mentions(t, CODE_WORDS);
    for (int i = 0; i < t->file.entry->param_count; i++)
        wanted |= !(usual >> t->file.entry->params[i].type & 1);
    return !wanted || (write_prelude(t, "codes", err) &&
                       write_prelude(t, t->glsl ? "codes_glsl" : "codes_pointers", err));
}

static bool write_preludes(translation *t, tl_error *err) {
    static const char *const PRELUDES[LANGUAGE_COUNT][5] = {
        [LANGUAGE_CUDA] = {"cuda", "ptx", "common", "pointers"},
        [LANGUAGE_HIP] = {"cuda", "common", "pointers"},
        [LANGUAGE_OPENCL] = {"opencl", "ptx", "common", "pointers"},
        [LANGUAGE_GLSL] = {"glsl", "glsl_math", "common", "glsl_buffers"},
    };
    const char *const *names = PRELUDES[t->target->dialect_target];
    if (!names[0])
        return error_set_kind(err, ERROR_UNSUPPORTED, "this device runs no portable kernels");
    text_append(t->out, t->glsl ? "#version 450\n" OWN_LINES : OWN_LINES);
    write_settings(t);
    define_dtype_macro(t);
    for (; *names; names++)
        if (!write_prelude(t, *names, err))
            return false;
    return write_code_preludes(t, err) && write_tile_preludes(t, err);
}

static void describe_entry(translation *t, function_info *signature) {
    const outline_kernel *kernel = t->file.entry;
    string_copy(signature->entry, sizeof(signature->entry), spell_name(t, kernel->name));
    signature->param_count = kernel->param_count;
    signature->has_hardware_tiles = t->target->has_matrix_units && mentions(t, TILE_WORDS);
    for (int i = 0; i < kernel->param_count; i++) {
        const outline_param *param = &kernel->params[i];
        const dtype_info *type = &DTYPES[param->type];
        function_param *out = &signature->params[i];
        if (param->access)
            *out = (function_param){PARAM_BUFFER, .has_element = true, .element = param->type};
        else
            *out =
                (function_param){type->is_float ? PARAM_REAL : PARAM_INTEGER, .size = type->size};
        string_copy(out->name, sizeof(out->name), param->name->text);
    }
}

static bool translate(translation *t, function_info *signature, tl_error *err) {
    if (!tokens_read(t->source, &t->pool, &t->tokens, err) ||
        !outline_read(t->source, &t->tokens, &t->pool, &t->file, err))
        return false;
    describe_entry(t, signature);
    if (!t->source->local[0])
        return token_error(t->file.entry->start, err,
                           "a portable kernel needs `local` in its header");
    if (uses_f64(t) && !t->target->has_f64)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device has no f64");
    if (!write_preludes(t, err))
        return false;
    write_source(t);
    return true;
}

bool dialect_translate(const kernel_source *source, const device_info *target, text *out,
                       function_info *signature, tl_error *err) {
    translation t = {source, target, target->dialect_target == LANGUAGE_GLSL, .out = out};
    bool ok = translate(&t, signature, err);
    outline_free(&t.file);
    free(t.tokens.items);
    arena_free(&t.pool);
    return ok;
}
