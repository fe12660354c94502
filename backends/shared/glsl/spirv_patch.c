/* Writes SPIR-V: a moved uniform block, and the loop watch of loop_cap.h round the entry point. */
#include "backends/shared/glsl/spirv.h"

#include <string.h>

/* The ids that the watch adds, counted from the module's bound. */
/* clang-format off */
enum {
    NEW_UINT, NEW_BOOL, NEW_BLOCK, NEW_BLOCK_POINTER, NEW_UINT_POINTER, NEW_WATCH, NEW_ZERO,
    NEW_ONE, NEW_MAIN, NEW_START, NEW_CALL, NEW_TRIPS_AT, NEW_TRIPS, NEW_HEAD, NEW_COUNT, NEW_STEP,
    NEW_NEXT, NEW_MORE, NEW_AFTER, NEW_SHORT, NEW_REPORT, NEW_MARK_AT, NEW_MARK, NEW_END, NEW_IDS
};
/* clang-format on */

void spirv_emit(text *out, const uint32_t *words, size_t count) {
    uint32_t first = words[0] | (uint32_t)count << SpvWordCountShift;
    text_append_bytes(out, &first, sizeof(first));
    text_append_bytes(out, words + 1, (count - 1) * sizeof(*words));
}

typedef struct {
    const spirv_module *module;
    const spirv_changes *changes;
    uint32_t id[NEW_IDS];
    uint32_t storage;
    text *out;
} patcher;

/* A module may declare a scalar type only once. */
static void choose_ids(patcher *patch) {
    for (uint32_t i = 0; i < NEW_IDS; i++)
        patch->id[i] = patch->module->bound + i;
    SPIRV_EACH(at, patch->module) {
        if (spirv_op(at) == SpvOpTypeInt && spirv_word(at, 2) == 32 && spirv_word(at, 3) == 0)
            patch->id[NEW_UINT] = spirv_word(at, 1);
        if (spirv_op(at) == SpvOpTypeBool)
            patch->id[NEW_BOOL] = spirv_word(at, 1);
    }
}

static void emit_binding(text *out, uint32_t variable, uint32_t binding) {
    SPIRV_EMIT(out, SpvOpDecorate, variable, SpvDecorationDescriptorSet, 0);
    SPIRV_EMIT(out, SpvOpDecorate, variable, SpvDecorationBinding, binding);
}

static void emit_decorations(const patcher *patch) {
    const uint32_t *id = patch->id;
    if (patch->changes->uniform_block)
        emit_binding(patch->out, patch->changes->uniform_block, patch->changes->uniform_binding);
    if (!patch->changes->watch_loops)
        return;
    SPIRV_EMIT(patch->out, SpvOpDecorate, id[NEW_BLOCK],
               patch->storage == SpvStorageClassStorageBuffer ? SpvDecorationBlock
                                                              : SpvDecorationBufferBlock);
    SPIRV_EMIT(patch->out, SpvOpMemberDecorate, id[NEW_BLOCK], 0, SpvDecorationOffset, 0);
    SPIRV_EMIT(patch->out, SpvOpMemberDecorate, id[NEW_BLOCK], 1, SpvDecorationOffset, 4);
    emit_binding(patch->out, id[NEW_WATCH], patch->changes->watch_binding);
}

static void emit_watch_globals(const patcher *patch) {
    const uint32_t *id = patch->id;
    text *out = patch->out;
    if (id[NEW_UINT] >= patch->module->bound)
        SPIRV_EMIT(out, SpvOpTypeInt, id[NEW_UINT], 32, 0);
    if (id[NEW_BOOL] >= patch->module->bound)
        SPIRV_EMIT(out, SpvOpTypeBool, id[NEW_BOOL]);
    SPIRV_EMIT(out, SpvOpTypeStruct, id[NEW_BLOCK], id[NEW_UINT], id[NEW_UINT]);
    SPIRV_EMIT(out, SpvOpTypePointer, id[NEW_BLOCK_POINTER], patch->storage, id[NEW_BLOCK]);
    SPIRV_EMIT(out, SpvOpTypePointer, id[NEW_UINT_POINTER], patch->storage, id[NEW_UINT]);
    SPIRV_EMIT(out, SpvOpVariable, id[NEW_BLOCK_POINTER], id[NEW_WATCH], patch->storage);
    SPIRV_EMIT(out, SpvOpConstant, id[NEW_UINT], id[NEW_ZERO], 0);
    SPIRV_EMIT(out, SpvOpConstant, id[NEW_UINT], id[NEW_ONE], 1);
}

static void emit_watch_function(const patcher *patch) {
    const uint32_t *id = patch->id;
    text *out = patch->out;
    spirv_instruction entry = spirv_find(patch->module, patch->module->entry)->definition;
    SPIRV_EMIT(out, SpvOpFunction, spirv_word(entry, 1), id[NEW_MAIN], 0, spirv_word(entry, 4));
    SPIRV_EMIT(out, SpvOpLabel, id[NEW_START]);
    SPIRV_EMIT(out, SpvOpFunctionCall, spirv_word(entry, 1), id[NEW_CALL], patch->module->entry);
    SPIRV_EMIT(out, SpvOpAccessChain, id[NEW_UINT_POINTER], id[NEW_TRIPS_AT], id[NEW_WATCH],
               id[NEW_ZERO]);
    SPIRV_EMIT(out, SpvOpLoad, id[NEW_UINT], id[NEW_TRIPS], id[NEW_TRIPS_AT]);
    SPIRV_EMIT(out, SpvOpBranch, id[NEW_HEAD]);

    SPIRV_EMIT(out, SpvOpLabel, id[NEW_HEAD]);
    SPIRV_EMIT(out, SpvOpPhi, id[NEW_UINT], id[NEW_COUNT], id[NEW_ZERO], id[NEW_START],
               id[NEW_NEXT], id[NEW_STEP]);
    SPIRV_EMIT(out, SpvOpULessThan, id[NEW_BOOL], id[NEW_MORE], id[NEW_COUNT], id[NEW_TRIPS]);
    SPIRV_EMIT(out, SpvOpLoopMerge, id[NEW_AFTER], id[NEW_STEP], SpvLoopControlDontUnrollMask);
    SPIRV_EMIT(out, SpvOpBranchConditional, id[NEW_MORE], id[NEW_STEP], id[NEW_AFTER]);
    SPIRV_EMIT(out, SpvOpLabel, id[NEW_STEP]);
    SPIRV_EMIT(out, SpvOpIAdd, id[NEW_UINT], id[NEW_NEXT], id[NEW_COUNT], id[NEW_ONE]);
    SPIRV_EMIT(out, SpvOpBranch, id[NEW_HEAD]);

    SPIRV_EMIT(out, SpvOpLabel, id[NEW_AFTER]);
    SPIRV_EMIT(out, SpvOpINotEqual, id[NEW_BOOL], id[NEW_SHORT], id[NEW_COUNT], id[NEW_TRIPS]);
    SPIRV_EMIT(out, SpvOpSelectionMerge, id[NEW_END], 0);
    SPIRV_EMIT(out, SpvOpBranchConditional, id[NEW_SHORT], id[NEW_REPORT], id[NEW_END]);
    SPIRV_EMIT(out, SpvOpLabel, id[NEW_REPORT]);
    SPIRV_EMIT(out, SpvOpAccessChain, id[NEW_UINT_POINTER], id[NEW_MARK_AT], id[NEW_WATCH],
               id[NEW_ONE]);
    SPIRV_EMIT(out, SpvOpIAdd, id[NEW_UINT], id[NEW_MARK], id[NEW_COUNT], id[NEW_ONE]);
    SPIRV_EMIT(out, SpvOpStore, id[NEW_MARK_AT], id[NEW_MARK]);
    SPIRV_EMIT(out, SpvOpBranch, id[NEW_END]);
    SPIRV_EMIT(out, SpvOpLabel, id[NEW_END]);
    SPIRV_EMIT(out, SpvOpReturn);
    SPIRV_EMIT(out, SpvOpFunctionEnd);
}

static void set_word(text *out, size_t start, size_t index, uint32_t word) {
    memcpy(out->data + start + index * sizeof(word), &word, sizeof(word));
}

static void copy_instruction(const patcher *patch, spirv_instruction at) {
    uint32_t op = spirv_op(at), entry = patch->module->entry;
    if (op == SpvOpDecorate && spirv_word(at, 1) == patch->changes->uniform_block &&
        (spirv_word(at, 2) == SpvDecorationBinding ||
         spirv_word(at, 2) == SpvDecorationDescriptorSet))
        return;
    size_t start = patch->out->length;
    text_append_bytes(patch->out, at, spirv_length(at) * sizeof(*at));
    if (!patch->changes->watch_loops)
        return;
    if ((op == SpvOpExecutionMode || op == SpvOpExecutionModeId) && spirv_word(at, 1) == entry)
        set_word(patch->out, start, 1, patch->id[NEW_MAIN]);
    if (op != SpvOpEntryPoint || spirv_word(at, 2) != entry)
        return;
    set_word(patch->out, start, 2, patch->id[NEW_MAIN]);
    if (patch->module->version >= SPIRV_1_4) { /* entry points list all their globals */
        text_append_bytes(patch->out, &patch->id[NEW_WATCH], sizeof(uint32_t));
        set_word(patch->out, start, 0, at[0] + (1 << SpvWordCountShift));
    }
}

void spirv_patch(const spirv_module *module, const spirv_changes *changes, text *out) {
    patcher patch = {.module = module, .changes = changes, .out = out};
    patch.storage =
        module->version >= SPIRV_1_3 ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
    choose_ids(&patch);
    size_t start = out->length;
    text_append_bytes(out, module->words, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    set_word(out, start, 3, module->bound + NEW_IDS);
    bool in_types = false, in_functions = false;
    SPIRV_EACH(at, module) {
        uint32_t op = spirv_op(at);
        if (!in_types &&
            (op == SpvOpLine || (op >= SpvOpTypeVoid && op <= SpvOpTypeForwardPointer))) {
            in_types = true;
            emit_decorations(&patch);
        }
        if (!in_functions && op == SpvOpFunction && changes->watch_loops) {
            in_functions = true;
            emit_watch_globals(&patch);
        }
        copy_instruction(&patch, at);
    }
    if (changes->watch_loops)
        emit_watch_function(&patch);
}

void spirv_write_empty(text *out) {
    enum { MAIN = 1, VOID, SIGNATURE, START, BOUND };
    enum { VERSION_1_0 = 0x10000, NAME_MAIN = 0x6E69616D };
    const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, VERSION_1_0, 0, BOUND, 0};
    text_append_bytes(out, header, sizeof(header));
    SPIRV_EMIT(out, SpvOpCapability, SpvCapabilityShader);
    SPIRV_EMIT(out, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    SPIRV_EMIT(out, SpvOpEntryPoint, SpvExecutionModelGLCompute, MAIN, NAME_MAIN, 0);
    SPIRV_EMIT(out, SpvOpExecutionMode, MAIN, SpvExecutionModeLocalSize, 1, 1, 1);
    SPIRV_EMIT(out, SpvOpTypeVoid, VOID);
    SPIRV_EMIT(out, SpvOpTypeFunction, SIGNATURE, VOID);
    SPIRV_EMIT(out, SpvOpFunction, VOID, MAIN, 0, SIGNATURE);
    SPIRV_EMIT(out, SpvOpLabel, START);
    SPIRV_EMIT(out, SpvOpReturn);
    SPIRV_EMIT(out, SpvOpFunctionEnd);
}
