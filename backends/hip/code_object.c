/* The kernels of an AMD code object, from the MessagePack document in its ELF note. */
#include "backends/hip/hip.h"

#include <elf.h>
#include <msgpack.h>
#include <string.h>

enum { NOTE_AMDGPU_METADATA = 32 };

/* Nil if there is none. */
static msgpack_object member(msgpack_object map, const char *key) {
    for (uint32_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++) {
        const msgpack_object *name = &map.via.map.ptr[i].key;
        if (name->type == MSGPACK_OBJECT_STR && name->via.str.size == strlen(key) &&
            memcmp(name->via.str.ptr, key, strlen(key)) == 0)
            return map.via.map.ptr[i].val;
    }
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static int64_t number_member(msgpack_object map, const char *key) {
    msgpack_object value = member(map, key);
    return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? (int64_t)value.via.u64 : -1;
}

static const char *string_member(arena *pool, msgpack_object map, const char *key) {
    msgpack_object value = member(map, key);
    return value.type == MSGPACK_OBJECT_STR
               ? arena_copy(pool, value.via.str.ptr, value.via.str.size)
               : "";
}

static msgpack_object_array array_member(msgpack_object map, const char *key) {
    msgpack_object value = member(map, key);
    return value.type == MSGPACK_OBJECT_ARRAY ? value.via.array : (msgpack_object_array){0};
}

static kernel_record read_kernel(arena *pool, msgpack_object map) {
    kernel_record kernel = {string_member(pool, map, ".name"), function_info_unknown()};
    function_info *info = &kernel.info;
    int64_t spills = number_member(map, ".vgpr_spill_count");
    int64_t threads = number_member(map, ".max_flat_workgroup_size");
    info->registers = number_member(map, ".vgpr_count");
    info->shared_bytes = number_member(map, ".group_segment_fixed_size");
    info->spill_bytes = spills < 0 ? -1 : 4 * spills;
    info->max_local = MAX(threads, 0);
    info->param_count = 0;
    msgpack_object_array args = array_member(map, ".args");
    for (uint32_t i = 0; i < args.size; i++) {
        msgpack_object arg = args.ptr[i];
        const char *kind = string_member(pool, arg, ".value_kind");
        if (string_starts_with(kind, "hidden_") || info->param_count++ >= MAX_ARGS)
            continue;
        info->params[info->param_count - 1] =
            string_equal(kind, "global_buffer")
                ? (function_param){.kind = PARAM_BUFFER}
                : (function_param){PARAM_OPAQUE, .size = (size_t)number_member(arg, ".size")};
    }
    return kernel;
}

static bool find_metadata(const text *object, byte_span *out) {
    elf_section section;
    if (!elf_section_named(object, ".note", &section))
        return false;
    byte_span notes = section.bytes;
    for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= notes.size;) {
        Elf64_Nhdr note;
        memcpy(&note, notes.data + at, sizeof(note));
        uint64_t body = at + sizeof(note) + ROUND_UP((uint64_t)note.n_namesz, 4);
        at = body + ROUND_UP((uint64_t)note.n_descsz, 4);
        if (at <= notes.size && note.n_type == NOTE_AMDGPU_METADATA) {
            *out = (byte_span){notes.data + body, note.n_descsz};
            return true;
        }
    }
    return false;
}

bool code_object_list_kernels(arena *pool, compiled_kernel *compiled, kernel_list *kernels,
                              tl_error *err) {
    byte_span note;
    if (!find_metadata(&compiled->binary, &note))
        return error_set(err, "hiprtc's code object has no metadata");
    msgpack_unpacked metadata;
    msgpack_unpacked_init(&metadata);
    bool ok = msgpack_unpack_next(&metadata, (const char *)note.data, note.size, NULL) ==
              MSGPACK_UNPACK_SUCCESS;
    msgpack_object_array all = array_member(metadata.data, "amdhsa.kernels");
    for (uint32_t i = 0; i < all.size; i++)
        ARRAY_PUSH(kernels, read_kernel(pool, all.ptr[i]));
    msgpack_unpacked_destroy(&metadata);
    return ok || error_set(err, "the metadata of hiprtc's code object is damaged");
}
