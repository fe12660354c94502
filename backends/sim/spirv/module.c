/* A module from its start to its end: notes, types, constants, variables, and the entry. */
#include "backends/sim/spirv/module.h"

#include "backends/shared/glsl/uniforms.h"
#include "backends/sim/spirv/scalars.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY_SYMBOL "shader"

static void add_note(translator *t, spirv_instruction at) {
    spv_note *note = arena_alloc(&t->pool, 1, sizeof(*note));
    *note = (spv_note){at, entry_at(t, at, 1)->notes};
    entry_at(t, at, 1)->notes = note;
}

static void note_mode(translator *t, spirv_instruction at) {
    if (spirv_word(at, 1) != t->module->entry ||
        spirv_word(at, 2) != SpvExecutionModeRoundingModeRTZ)
        return;
    if (spirv_word(at, 3) == 16)
        t->truncates_f16 = true;
    else
        spv_lacks(t, "the execution mode RoundingModeRTZ for %u bits", spirv_word(at, 3));
}

static void note_import(spv_entry *import, const char *name) {
    import->string = name;
    import->set = string_equal(name, "GLSL.std.450")         ? SET_GLSL
                  : string_starts_with(name, "NonSemantic.") ? SET_IGNORED
                                                             : SET_UNKNOWN;
}

/* What may be used before the place where it stands. */
static void read_notes(translator *t) {
    spirv_instruction line = NULL;
    uint32_t position = 0;
    SPIRV_EACH(at, t->module) {
        spv_entry *entry = entry_at(t, at, 1);
        position++;
        switch (spirv_op(at)) {
        case SpvOpDecorate:
        case SpvOpMemberDecorate:
        case SpvOpMemberName: add_note(t, at); break;
        case SpvOpExecutionMode: note_mode(t, at); break;
        case SpvOpString: entry->string = spirv_string(at, 2); break;
        case SpvOpExtInstImport: note_import(entry, spirv_string(at, 2)); break;
        case SpvOpLine: line = at; break;
        case SpvOpLabel:
            entry->block = at;
            entry->line = line;
            entry->position = position;
            break;
        default: break;
        }
    }
    entry_of(t, 0)->block = NULL;
}

static bool is_only_a_note(uint32_t op) {
    return (op >= SpvOpSourceContinued && op <= SpvOpExtInstImport) ||
           (op >= SpvOpMemoryModel && op <= SpvOpCapability) || op == SpvOpDecorate ||
           op == SpvOpMemberDecorate || op == SpvOpNoLine ||
           (op >= SpvOpModuleProcessed && op <= SpvOpDecorateId) || op == SpvOpDecorateString ||
           op == SpvOpMemberDecorateString;
}

/* An operation that specializing has not followed is computed when the shader starts. */
static void compute_constant(translator *t, spirv_instruction at) {
    uint32_t length = MAX(spirv_length(at), 4) - 1;
    uint32_t *plain = arena_alloc(&t->pool, length, sizeof(*plain));
    plain[0] = length << SpvWordCountShift | (spirv_word(at, 3) & SpvOpCodeMask);
    for (uint32_t word = 1; word < length; word++)
        plain[word] = spirv_word(at, word + (word > 2));
    spv_instruction(t, plain);
}

static void declare(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    const spirv_id *id = spirv_operand(t->module, at, 2);
    if (op == SpvOpVariable || is_only_a_note(op) || spv_type_instruction(t, at))
        return;
    if (id->definition == at && id->has_value) {
        spv_value constant = spv_result(t, at);
        spv_set(t, constant, 0,
                constant_of(constant.type->number,
                            constant.type->number == AS_BOOL ? id->value != 0 : id->value));
    } else if (op == SpvOpSpecConstantOp) {
        compute_constant(t, at);
    } else {
        spv_instruction(t, at);
    }
}

/* The end of the last scalar of a type that has a layout. */
static uint64_t extent_of(const spv_type *type, const spv_member *holder) {
    if (type->form == FORM_STRUCT && type->length) {
        const spv_member *last = type->members;
        for (const spv_member *member = last; member < type->members + type->length; member++)
            last = member->offset > last->offset ? member : last;
        return last->offset + extent_of(last->type, last);
    }
    if (type->form == FORM_ARRAY)
        return (type->length - 1) * type->stride + extent_of(type->element, holder);
    if (type->form == FORM_MATRIX && holder)
        return holder->matrix_stride * (holder->is_row_major ? type->element : type)->length;
    return type->packed_bytes;
}

static bool is_used_variable(const translator *t, spirv_instruction at) {
    const spirv_id *id = spirv_operand(t->module, at, 2);
    return spirv_op(at) == SpvOpVariable && id->definition == at && id->used &&
           spirv_word(at, 3) != SpvStorageClassUniformConstant;
}

static void declare_variables(translator *t) {
    SPIRV_EACH(at, t->module) {
        if (!is_used_variable(t, at) || spirv_word(at, 3) != SpvStorageClassWorkgroup)
            continue;
        const spv_type *type = spv_type_of(t, spv_type_of(t, spirv_word(at, 1))->pointee);
        if (type->is_block && !t->failed)
            t->block_bytes = MAX(t->block_bytes, extent_of(type, NULL));
    }
    SPIRV_EACH(at, t->module) {
        if (is_used_variable(t, at) && !t->failed)
            spv_variable(t, at);
    }
}

static bool translate_module(translator *t, text *out) {
    read_notes(t);
    SPIRV_EACH(at, t->module) {
        if (spirv_op(at) == SpvOpFunction || t->failed)
            break;
        declare(t, at);
    }
    spv_find_usage(t);
    spv_declare_parameters(t);
    declare_variables(t);
    spv_entry_function(t);
    if (t->failed)
        return false;
    code_tidy(&t->code);
    code_prune(&t->code);
    code_list(&t->code, ENTRY_SYMBOL, out);
    return true;
}

static bool within(double needed, int64_t limit, const char *what, tl_error *err) {
    return needed <= (double)limit ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "the shader needs %.0f %s and the device has %" PRId64, needed, what,
                          limit);
}

static bool examine(const translation_request *request, spirv_module *module, spirv_layout *layout,
                    tl_error *err) {
    spirv_settings settings = {0};
    uint32_t *local = layout->shader.local;
    bool ok = spirv_specialize(module, request->source, &settings, local, err) &&
              spirv_reflect(module, layout, err) &&
              within((double)local[0] * local[1] * local[2], request->target->max_local,
                     "threads in a group", err) &&
              within((double)layout->shared_bytes, request->target->max_shared,
                     "bytes of shared memory", err);
    free(settings.items);
    return ok;
}

bool spirv_to_ptx(const translation_request *request, const void *bytes, size_t size,
                  const glsl_lines *lines, compiled_kernel *out, tl_error *err) {
    spirv_module module;
    translator t = {&module, request->target, request->source->path, .err = err};
    spirv_layout *layout = arena_alloc(&t.pool, 1, sizeof(*layout));
    shader_interface *ordered = arena_alloc(&t.pool, 1, sizeof(*ordered));
    bool ok = spirv_parse(&t.pool, bytes, size, request->source->entry, &module, err) &&
              examine(request, &module, layout, err);
    *ordered = layout->shader;
    if (ok && layout->has_plain_uniforms && lines)
        ok = glsl_uniforms_order(&t.pool, lines, ordered, err);
    if (ok && interface_describe(ordered, &out->info, err)) {
        t.declared = &layout->shader;
        t.shader = ordered;
        t.entries = arena_alloc(&t.pool, module.bound, sizeof(*t.entries));
        string_copy(out->info.entry, sizeof(out->info.entry), module.entry_name);
        out->info.shared_bytes = layout->shared_bytes;
        text_append(&out->symbol, ENTRY_SYMBOL);
        ok = translate_module(&t, &out->binary);
    } else {
        ok = false;
    }
    code_free(&t.code);
    arena_free(&t.pool);
    return ok;
}
