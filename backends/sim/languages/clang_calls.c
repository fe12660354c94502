#include "backends/sim/languages/clang_calls.h"

#include "backends/shared/toolchain/toolchain.h"
#include "backends/sim/languages/clang_memory.h"
#include "backends/sim/languages/clang_variables.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Mathematics, which the preludes do not reach where a source says __builtin_expf or the like */

/* "exp" for exp, expf and llvm.exp.f32. NULL for what sim.math does not do. */
static const char *math_function(const char *name) {
    static const char *const NAMES[] = {
        "acos", "acosh", "asin",   "asinh", "atan",  "atan2",     "atanh", "cbrt",
        "cos",  "cosh",  "erf",    "erfc",  "exp",   "exp10",     "exp2",  "expm1",
        "fmod", "hypot", "lgamma", "log",   "log10", "log1p",     "log2",  "logb",
        "pow",  "sin",   "sinh",   "tan",   "tanh",  "remainder", "tgamma"};
    name += string_starts_with(name, "llvm.") ? strlen("llvm.") : 0;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *rest = string_starts_with(name, NAMES[i]) ? name + strlen(NAMES[i]) : "?";
        if (!*rest || string_equal(rest, "f") || string_equal(rest, ".f32") ||
            string_equal(rest, ".f64"))
            return NAMES[i];
    }
    return NULL;
}

static void write_math(ir_body *body, const char *result, const char *name, ir_operand x,
                       const char *y) {
    const char *type = x.type->spelling, *in = x.type->size == 8 ? "d" : "f";
    body_write(body,
               "%s = call %s asm \"sim.math.%s.f%zu $0, $1%s;\", \"=%s,%s%s%s\"(%s %s%s)" COMPUTES,
               result, type, name, 8 * x.type->size, y ? ", $2" : "", in, in, y ? "," : "",
               y ? in : "", type, x.value, y ? arena_format(body->pool, ", %s %s", type, y) : "");
}

/* The target's own remainder is not exact. */
void calls_write_remainder(ir_body *body, const ir_instruction *frem) {
    const char *at = frem->rest + (string_starts_with(frem->rest, "contract ") ? 9 : 0);
    string_list operands = ir_split(body->pool, at);
    ir_operand x = ir_operand_read(body->module, at);
    x.value = arena_copy(body->pool, x.value, strcspn(x.value, ","));
    if (frem->result && operands.count == 2 && x.type->kind == IR_REAL && x.type->size >= 4)
        write_math(body, frem->result, "fmod", x, operands.items[1]);
    else
        body_copy(body, frem);
}

/* Atomics from __atomic_fetch_add and its kin, whose order the target would forget or reject */

void calls_write_atomic(ir_body *body, const ir_instruction *atomic) {
#define FENCE(order) "call void asm sideeffect \"sim.fence.all." order ".gpu;\", \"~{memory}\"()"
    static const char *const ACQUIRING[] = {" acquire", " acq_rel", " seq_cst", NULL};
    static const char *const RELEASING[] = {" release", " acq_rel", " seq_cst", NULL};
    text line = {0};
    text_append(&line, atomic->line);
    for (size_t i = 0; ACQUIRING[i]; i++) {
        text_replace_all(&line, ACQUIRING[i], " monotonic");
        text_replace_all(&line, RELEASING[i], " monotonic");
    }
    if (!instruction_is(atomic, "load") && string_contains_any(atomic->line, RELEASING))
        body_write(body, "%s" ACTS, FENCE("release"));
    if (!instruction_is(atomic, "fence"))
        body_write(body, "%s", line.data);
    if (!instruction_is(atomic, "store") && string_contains_any(atomic->line, ACQUIRING))
        body_write(body, "%s" ACTS, FENCE("acquire"));
    text_free(&line);
}

/* OpenCL's printf becomes CUDA's, which takes its values in a block and knows no vectors */

/* Appends the conversion that starts at `at`, once for each lane of %v4hlf. Gives its end. */
static const char *append_conversion(text *out, const char *at) {
    int flags = 1 + (int)strspn(at + 1, "-+ #.0123456789");
    if (at[flags] != 'v') {
        flags += at[flags] == '%';
        text_append_bytes(out, at, (size_t)flags);
        return at + flags;
    }
    char *size = NULL;
    unsigned long lanes = strtoul(at + flags + 1, &size, 10);
    const char *letter = size + strspn(size, "hl");
    int size_length = string_starts_with(size, "hl") ? 0 : (int)(letter - size);
    for (unsigned long i = 0; i < MIN(lanes, 16); i++)
        text_printf(out, "%s%.*s%.*s%.1s", i ? "," : "", flags, at,
                    strchr("diouxX", *letter) ? size_length : 0, size, letter);
    return letter + (*letter && *letter != '"');
}

static const char *scalar_format(ir_body *body, const char *format) {
    const ir_symbol *variable = ir_variable_named(body->module, format);
    const char *at = variable ? strstr(variable->head, " c\"") : NULL;
    text scalar = {0};
    for (at = at ? at + 3 : "\\00"; *at && *at != '"';) {
        if (*at == '%')
            at = append_conversion(&scalar, at);
        else
            text_append_bytes(&scalar, at++, 1);
    }
    size_t length = 0, number = body->build->constants.length;
    for (at = text_string(&scalar); *at; length++)
        at += strnlen(at, *at != '\\' ? 1 : at[1] == '\\' ? 2 : 3);
    text_printf(&body->build->constants,
                "@sim_format_%zu = internal addrspace(1) constant [%zu x i8] c\"%s\"\n", number,
                length, text_finish(&scalar, body->pool));
    return body_value(body, "addrspacecast [%zu x i8] addrspace(1)* @sim_format_%zu to i8*", length,
                      number);
}

/* Appends the value as C's variadic functions take it. */
static void add_printed(ir_body *body, const ir_type *type, const char *value, string_list *all) {
    for (size_t i = 0; type->kind == IR_VECTOR && i < type->count; i++)
        add_printed(body, type->element,
                    body_value(body, "extractelement %s %s, i32 %zu", type->spelling, value, i),
                    all);
    const char *how = "bitcast", *passed = type->spelling;
    if (type->kind == IR_REAL && type->size < 8)
        how = "fpext", passed = "double";
    else if (type->kind == IR_INTEGER && type->size < 4)
        how = "sext", passed = "i32";
    else if (type->kind == IR_POINTER)
        how = type->space ? "addrspacecast" : how, passed = "i8*";
    if (type->kind != IR_VECTOR) {
        ARENA_PUSH(body->pool, all, passed);
        ARENA_PUSH(body->pool, all,
                   body_value(body, "%s %s %s to %s", how, type->spelling, value, passed));
    }
}

static void write_printf(ir_body *body, const ir_instruction *call, ir_operands args) {
    string_list all = {0}; /* types and values in turn */
    for (size_t i = 1; i < args.count; i++)
        add_printed(body, args.items[i].type, args.items[i].value, &all);
    text fields = {0};
    for (size_t i = 0; i < all.count; i += 2)
        text_printf(&fields, "%s%s", i ? ", " : "", all.items[i]);
    const char *type = arena_format(body->pool, "{ %s }", text_finish(&fields, body->pool));
    const char *values = "undef";
    for (size_t i = 0; i < all.count; i += 2)
        values = body_value(body, "insertvalue %s %s, %s %s, %zu", type, values, all.items[i],
                            all.items[i + 1], i / 2);
    size_t block = body->allocas.length;
    text_printf(&body->allocas, "%%sim-block-%zu = alloca %s, align 8\n", block, type);
    body_write(body, "store %s %s, %s* %%sim-block-%zu, align 8", type, values, type, block);
    const char *start = body_value(body, "bitcast %s* %%sim-block-%zu to i8*", type, block);
    body_value(body, "call i32 @vprintf(i8* %s, i8* %s)", scalar_format(body, args.items[0].value),
               start);
    body_write(body, "%s = freeze i32 0", call->result);
    body->build->has_made_printf = true;
}

/* Calls */

bool calls_can_be_left(const char *name) {
    return (string_starts_with(name, "llvm.") && !string_starts_with(name, "llvm.amdgcn.")) ||
           string_equal(name, "printf") || string_equal(name, "vprintf") ||
           string_equal(name, "__assertfail") || math_function(name);
}

/* Where the code of inline assembly starts, or NULL for another call. */
static const char *assembly_of(const ir_instruction *call) {
    const char *word = strstr(call->rest, " asm "), *callee = ir_seek(call->rest, '@');
    const char *quote = word && (!callee || word < callee) ? strchr(word, '"') : NULL;
    return quote ? quote + 1 : NULL;
}

static bool write_assembly(ir_body *body, const ir_instruction *call, const char *code,
                           tl_error *err) {
    while (*code == ' ' || string_starts_with(code, "\\0A") || string_starts_with(code, "\\09"))
        code += *code == ' ' ? 1 : 3;
    if (body->is_users && !body->build->takes_ptx && isalpha((unsigned char)*code))
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the simulator lacks AMD's inline assembly (%.*s)",
                              (int)ir_name_length(code), code);
    bool acts =
        strstr(call->rest, " asm sideeffect ") || strstr(code, "~{memory}") || strstr(code, "*m");
    body_write(body, "%s%s", call->line, acts ? ACTS : COMPUTES);
    return true;
}

static void write_named_call(ir_body *body, const ir_instruction *call, const char *name,
                             const char *open) {
    ir_operands args = ir_operands_read(body->module, ir_inside(body->pool, open));
    if (string_starts_with(name, "llvm.lifetime.start"))
        variables_write_birth(body, args.items[MAX(args.count, 1) - 1].value);
    else if (string_starts_with(name, "llvm.memcpy.") || string_starts_with(name, "llvm.memset."))
        memory_write_block(body, call, args);
    else if (string_equal(name, "printf") && args.count && call->result)
        write_printf(body, call, args);
    else if (math_function(name) && args.count && call->result)
        write_math(body, call->result, math_function(name), args.items[0],
                   args.count > 1 ? args.items[1].value : NULL);
    else if (!string_starts_with(name, "llvm.lifetime.") &&
             !string_starts_with(name, "llvm.experimental.noalias."))
        body_copy(body, call);
}

bool calls_write(ir_body *body, const ir_instruction *call, tl_error *err) {
    const char *code = assembly_of(call), *at = ir_seek(call->rest, '@');
    if (code)
        return write_assembly(body, call, code, err);
    const ir_symbol *callee = at ? ir_find(body->module, at + 1, ir_name_length(at + 1)) : NULL;
    const char *open = callee ? at + 1 + strlen(callee->name) : "";
    if (*open == '(' && !callee->is_defined)
        write_named_call(body, call, callee->name, open);
    else
        body_copy(body, call);
    return true;
}
