#include "backends/shared/blocks/blocks.h"

#include <string.h>

static bool make_patch(const arg_patch *patch, const patch_makers *makers, char *to,
                       tl_error *err) {
    char *pointer = makers->pointer_of(patch->range, err);
    if (!pointer)
        return false;
    pointer += patch->displacement;
    if (patch->map)
        return makers->encode_map(patch->map, pointer, to, err);
    memcpy(to, (const void *)&pointer, sizeof(pointer));
    return true;
}

void *block_finish(const arg_block *block, const patch_makers *makers, block_room *room,
                   tl_error *err) {
    char *bytes = room->bytes + room->used;
    room->used += ROUND_UP(block->size, TENSOR_MAP_ALIGN);
    memcpy(bytes, block->bytes, block->size);
    for (size_t i = 0; i < block->patch_count; i++)
        if (!make_patch(&block->patches[i], makers, bytes + block->patches[i].offset, err))
            return NULL;
    return bytes;
}
