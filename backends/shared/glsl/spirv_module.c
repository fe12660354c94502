#include "backends/shared/glsl/spirv_module.h"

#include <string.h>

enum { LARGEST_BOUND = 1 << 22 }; /* the specification's own limit */

const char *spirv_string(spirv_instruction at, uint32_t index) {
    if (index >= spirv_length(at))
        return "";
    const char *string = (const char *)(at + index);
    return memchr(string, 0, (spirv_length(at) - index) * sizeof(uint32_t)) ? string : "";
}

static void read_decoration(spirv_module *module, spirv_instruction at) {
    spirv_id *target = spirv_operand(module, at, 1);
    uint32_t value = spirv_word(at, 3);
    switch (spirv_word(at, 2)) {
    case SpvDecorationBlock: target->is_block = true; break;
    case SpvDecorationBufferBlock: target->is_buffer_block = true; break;
    case SpvDecorationArrayStride: target->array_stride = value; break;
    case SpvDecorationBinding: target->binding = value; break;
    case SpvDecorationDescriptorSet: target->set = value; break;
    case SpvDecorationSpecId:
        target->has_spec_id = true;
        target->spec_id = value;
        break;
    case SpvDecorationBuiltIn:
        if (value == SpvBuiltInWorkgroupSize)
            module->workgroup_size = spirv_word(at, 1);
        break;
    default: break;
    }
}

static void read_declaration(spirv_module *module, spirv_instruction at) {
    uint32_t op = spirv_op(at), result = 0;
    if (op == SpvOpName)
        spirv_operand(module, at, 1)->name = spirv_string(at, 2);
    else if (op == SpvOpDecorate)
        read_decoration(module, at);
    else if (op >= SpvOpTypeVoid && op <= SpvOpTypeFunction)
        result = spirv_word(at, 1);
    else if ((op >= SpvOpConstantTrue && op <= SpvOpFunction) || op == SpvOpVariable)
        result = spirv_word(at, 2);
    if (result && result < module->bound)
        module->ids[result].definition = at;
}

/* Marks every word that may be a variable. A literal taken for one would be harmless; the
 * instructions that often hold literals are cut short. */
static void mark_uses(spirv_module *module, spirv_instruction at) {
    uint32_t first = 1, end = spirv_length(at);
    switch (spirv_op(at)) {
    case SpvOpLine:
    case SpvOpSwitch:
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
    case SpvOpVectorShuffle:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVariable: return;
    case SpvOpExtInst: first = 5; break;
    case SpvOpLoad: end = MIN(end, 4); break;
    case SpvOpStore: end = MIN(end, 3); break;
    default: break;
    }
    for (uint32_t i = first; i < end; i++)
        spirv_operand(module, at, i)->used = true;
}

static bool choose_entry(spirv_module *module, const char *wanted, tl_error *err) {
    text names = {0};
    size_t matches = 0;
    SPIRV_EACH(at, module) {
        if (spirv_op(at) != SpvOpEntryPoint || spirv_word(at, 1) != SpvExecutionModelGLCompute)
            continue;
        const char *name = spirv_string(at, 3);
        text_separate(&names, ", ");
        text_append(&names, name);
        if (!wanted || string_equal(name, wanted)) {
            module->entry = spirv_word(at, 2);
            module->entry_name = name;
            matches++;
        }
    }
    bool found =
        matches == 1 && spirv_op(spirv_find(module, module->entry)->definition) == SpvOpFunction;
    if (!found && names.length && matches != 1)
        error_record(err, ERROR_BUILD, "`entry` must be one of %s", text_string(&names));
    else if (!found)
        error_record(err, ERROR_BUILD, "the module holds no compute shader");
    text_free(&names);
    return found;
}

bool spirv_parse(arena *pool, const void *bytes, size_t size, const char *entry,
                 spirv_module *module, tl_error *err) {
    static const uint32_t NOP = 1 << SpvWordCountShift | SpvOpNop;
    size_t count = size / sizeof(uint32_t);
    if (size % sizeof(uint32_t) || count < SPIRV_HEADER_WORDS)
        return error_set_kind(err, ERROR_BUILD, "not a SPIR-V module: it has %zu bytes", size);
    uint32_t *words = memcpy(arena_alloc(pool, count, sizeof(*words)), bytes, size);
    if (words[0] != SpvMagicNumber || !words[3] || words[3] > LARGEST_BOUND)
        return error_set_kind(err, ERROR_BUILD, "not a SPIR-V module: its header is wrong");
    *module = (spirv_module){
        .words = words, .end = words + count, .version = words[1], .bound = words[3]};
    module->ids = arena_alloc(pool, module->bound, sizeof(*module->ids));
    for (uint32_t id = 0; id < module->bound; id++)
        module->ids[id] = (spirv_id){.definition = &NOP, .name = ""};
    bool in_function = false;
    SPIRV_EACH(at, module) {
        if (!spirv_length(at) || spirv_length(at) > (size_t)(module->end - at))
            return error_set_kind(err, ERROR_BUILD, "the SPIR-V module is damaged at word %td",
                                  at - words);
        if (in_function)
            mark_uses(module, at);
        else
            read_declaration(module, at);
        in_function =
            spirv_op(at) != SpvOpFunctionEnd && (in_function || spirv_op(at) == SpvOpFunction);
    }
    if (in_function)
        return error_set_kind(err, ERROR_BUILD, "the SPIR-V module ends inside a function");
    return choose_entry(module, entry, err);
}

bool spirv_has_loops(const spirv_module *module) {
    SPIRV_EACH(at, module) {
        if (spirv_op(at) == SpvOpLoopMerge)
            return true;
    }
    return false;
}
