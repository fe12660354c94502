/* Hands an instruction to its family, or names it as lacking. */
#include "backends/sim/spirv/translator.h"

static void refuse(translator *t, const char *what, uint32_t number) {
    text extensions = {0};
    SPIRV_EACH(at, t->module) {
        if (spirv_op(at) != SpvOpExtension)
            continue;
        text_append(&extensions, extensions.length ? ", " : "; the module uses ");
        text_append(&extensions, spirv_string(at, 1));
    }
    spv_lacks(t, "instruction %u of %s%s", number, what, text_string(&extensions));
    text_free(&extensions);
}

static void call_extension(translator *t, spirv_instruction at) {
    const spv_entry *import = entry_at(t, at, 3);
    if (import->set == SET_IGNORED ||
        (import->set == SET_GLSL && (spv_geometric_function(t, at) || spv_packing_function(t, at) ||
                                     spv_math_function(t, at))))
        return;
    refuse(t, import->string ? import->string : "an unknown set", spirv_word(at, 4));
}

void spv_instruction(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    if (op == SpvOpExtInst)
        call_extension(t, at);
    else if (op != SpvOpNop && op != SpvOpAssumeTrueKHR && !spv_memory_instruction(t, at) &&
             !spv_composite_instruction(t, at) && !spv_arithmetic_instruction(t, at) &&
             !spv_conversion_instruction(t, at) && !spv_product_instruction(t, at) &&
             !spv_synchronising_instruction(t, at) && !spv_subgroup_instruction(t, at) &&
             !spv_cooperative_instruction(t, at))
        refuse(t, "SPIR-V", op);
}
