#include "harness/draft/spelling.h"

#include "source/lexer.h"

#include <string.h>

static const struct {
    const char *portable, *cuda, *opencl, *glsl, *metal;
} PHRASES[] = {
    {"global_id(0)", "blockIdx.x * blockDim.x + threadIdx.x", "get_global_id(0)",
     "int(gl_GlobalInvocationID.x)", "int(place_in_grid)"},
    {"local_id(0)", "threadIdx.x", "get_local_id(0)", "int(gl_LocalInvocationID.x)",
     "int(place_in_group)"},
    {"barrier()", "__syncthreads()", "barrier(CLK_LOCAL_MEM_FENCE)", "barrier()",
     "threadgroup_barrier(mem_flags::mem_threadgroup)"},
    {"shared ", "__shared__ ", "__local ", "shared ", "threadgroup "},
    {"exp(", "expf(", "exp(", "exp(", "exp("},
    {"pow(", "powf(", "pow(", "pow(", "pow("},
    {"sin(", "sinf(", "sin(", "sin(", "precise::sin("},
    {"cos(", "cosf(", "cos(", "cos(", "precise::cos("},
    {"round(", "roundf(", "round(", "round(", "round("},
    {"rsqrt(", "rsqrtf(", "rsqrt(", "inversesqrt(", "rsqrt("},
    {"fmax(", "fmaxf(", "fmax(", "max(", "fmax("},
    {"float_from_bits(", "__int_as_float(", "as_float(", "intBitsToFloat(", "as_type<float>("},
    {"fabs(", "fabsf(", "fabs(", "abs(", "fabs("},
};

dtype spelling_type_of(const starter *s, int tensor) {
    const tensor_spec *spec = &s->op->tensors[tensor];
    return spec->has_own_dtype ? spec->dtype : (dtype)__builtin_ctz(s->dtypes);
}

bool spelling_reaches_elements(const starter *s) {
    for (int i = 0; s->language != LANGUAGE_PORTABLE && i < s->op->tensor_count; i++) {
        dtype type = spelling_type_of(s, i);
        if ((dtype_is_coarse(type) || dtype_shares_bytes(type)) &&
            !dtype_spelled(type, s->language).load)
            return false;
    }
    return true;
}

dtype_spelling spelling_of_tensor(const starter *s, int tensor) {
    const tensor_spec *spec = &s->op->tensors[tensor];
    dtype type = spelling_type_of(s, tensor);
    dtype_spelling found = dtype_spelled(type, s->language);
    found.type = found.starter_type ? found.starter_type
                 : found.type       ? found.type
                                    : DTYPES[type].name;
    bool is_fixed = spec->has_own_dtype || (!DTYPES[type].is_float && s->dtypes == 1U << type);
    if (s->language == LANGUAGE_PORTABLE)
        return (dtype_spelling){is_fixed ? found.type : "T", .load = "load($x, $i)",
                                .store = "store($x, $i, $v)"};
    found.load = found.load ? found.load : "$x[$i]";
    found.store = found.store ? found.store : "$x[$i] = $v";
    return found;
}

/* `at` follows a tensor's name. Returns where the access ends. */
static const char *translate_access(const starter *s, int tensor, const char *at, text *out) {
    arena pool = {0};
    const char *close = strchrnul(at, ']'), *end = close + (*close != '\0');
    const char *index = arena_copy(&pool, at + 1, (size_t)(close - at - 1)), *value = NULL;
    if (string_starts_with(end, " = ")) {
        value = arena_copy(&pool, end + 3, strcspn(end + 3, ";"));
        end += 3 + strlen(value);
    }
    dtype_spelling e = spelling_of_tensor(s, tensor);
    for (const char *c = value ? e.store : e.load; *c; c++) {
        if (*c != '$')
            text_append_bytes(out, c, 1);
        else if (*++c == 'x')
            text_append(out, s->op->tensors[tensor].def->name);
        else
            spelling_translate(s, *c == 'v' && value ? value : index, out);
    }
    arena_free(&pool);
    return end;
}

/* OpenCL C has only C's casts. `at` is the parenthesis. */
static const char *translate_cast(const char *type, const char *at, text *out) {
    size_t length = name_length(at + 1);
    text_printf(out, "(%s)", type);
    if (at[1 + length] != ')')
        return at;
    text_append_bytes(out, at + 1, length);
    return at + length + 2;
}

static const char *translate_word(const starter *s, const char *word, const char *at, text *out) {
    language to = s->language;
    for (size_t i = 0; to != LANGUAGE_PORTABLE && i < COUNT_OF(PHRASES); i++) {
        if (string_starts_with(at, PHRASES[i].portable)) {
            text_append(out, to == LANGUAGE_OPENCL  ? PHRASES[i].opencl
                             : to == LANGUAGE_GLSL  ? PHRASES[i].glsl
                             : to == LANGUAGE_METAL ? PHRASES[i].metal
                                                    : PHRASES[i].cuda);
            return at + strlen(PHRASES[i].portable);
        }
    }
    at += strlen(word);
    int tensor = op_tensor_index(s->op, word);
    if (tensor >= 0 && *at == '[')
        return translate_access(s, tensor, at, out);
    bool is_type = string_equal(word, "float") || string_equal(word, "int");
    if (string_equal(word, "float") && s->dtypes & 1U << DTYPE_F64)
        word = to == LANGUAGE_PORTABLE ? "real" : "double";
    if (is_type && *at == '(' && to == LANGUAGE_OPENCL)
        return translate_cast(word, at, out);
    text_append(out, word);
    return at;
}

void spelling_translate(const starter *s, const char *body, text *out) {
    arena pool = {0};
    for (const char *at = body; *at;) {
        lexer in = lexer_open(at);
        lexeme piece = lexer_next_or_comment(&in);
        bool is_name = piece.kind == TOKEN_NAME;
        text_append_bytes(out, at, (size_t)((is_name ? piece.start : piece.end) - at));
        at = is_name ? translate_word(s, lexeme_text(&pool, piece), piece.start, out) : piece.end;
    }
    arena_free(&pool);
}
