/* The kernels of an AMD code object, from the MessagePack document in its ELF note. */
#include "backends/hip/hip.h"

#include <elf.h>
#include <string.h>

enum { NOTE_AMDGPU_METADATA = 32 };

typedef enum { ITEM_OTHER, ITEM_NUMBER, ITEM_STRING, ITEM_ARRAY, ITEM_MAP } item_kind;

typedef struct {
    item_kind kind;
    uint64_t number; /* its value, or its length in bytes, items or pairs */
    const char *string;
} item;

typedef struct {
    byte_span rest;
    bool damaged;
} reader;

static const unsigned char *take(reader *in, uint64_t bytes) {
    in->damaged |= bytes > in->rest.size;
    if (in->damaged)
        return NULL;
    in->rest = (byte_span){in->rest.data + bytes, in->rest.size - bytes};
    return in->rest.data - bytes;
}

static uint64_t take_number(reader *in, size_t bytes) {
    const unsigned char *digits = take(in, bytes);
    uint64_t number = 0;
    for (size_t i = 0; digits && i < bytes; i++)
        number = number << 8 | digits[i];
    return number;
}

/* Reads a scalar, or the head of an array or a map. */
static item next_item(reader *in) {
    unsigned tag = (unsigned)take_number(in, 1);
    item next = {ITEM_OTHER, 0, NULL};
    if (tag < 0x80)
        next = (item){ITEM_NUMBER, tag, NULL};
    else if (tag < 0xa0)
        next = (item){tag < 0x90 ? ITEM_MAP : ITEM_ARRAY, tag & 15, NULL};
    else if (tag < 0xc0)
        next = (item){ITEM_STRING, tag & 31, NULL};
    else if (tag >= 0xcc && tag <= 0xd3)
        next = (item){ITEM_NUMBER, take_number(in, (size_t)1 << (tag & 3)), NULL};
    else if (tag >= 0xd9 && tag <= 0xdb)
        next = (item){ITEM_STRING, take_number(in, (size_t)1 << (tag - 0xd9)), NULL};
    else if (tag >= 0xdc && tag <= 0xdf)
        next = (item){tag < 0xde ? ITEM_ARRAY : ITEM_MAP, take_number(in, tag & 1 ? 4 : 2), NULL};
    else /* nil, booleans and small negative numbers are one byte; nothing else occurs */
        in->damaged |= tag > 0xc3 && tag < 0xe0;
    if (next.kind == ITEM_STRING)
        next.string = (const char *)take(in, next.number);
    return in->damaged ? (item){ITEM_OTHER, 0, NULL} : next;
}

static void skip_value(reader *in) {
    for (uint64_t left = 1; left && !in->damaged; left--) {
        item next = next_item(in);
        left += next.kind == ITEM_MAP ? 2 * next.number : next.kind == ITEM_ARRAY ? next.number : 0;
    }
}

/* A reader at the value of `key` in the map that `in` is at; a damaged one if there is none. */
static reader member(reader in, const char *key) {
    item map = next_item(&in);
    for (uint64_t i = 0; map.kind == ITEM_MAP && i < map.number && !in.damaged; i++) {
        item name = next_item(&in);
        if (name.string && name.number == strlen(key) && memcmp(name.string, key, name.number) == 0)
            return in;
        skip_value(&in);
    }
    return (reader){.damaged = true};
}

static int64_t number_member(reader map, const char *key) {
    reader in = member(map, key);
    item value = next_item(&in);
    return value.kind == ITEM_NUMBER ? (int64_t)value.number : -1;
}

static const char *string_member(arena *pool, reader map, const char *key) {
    reader in = member(map, key);
    item value = next_item(&in);
    return value.string ? arena_copy(pool, value.string, value.number) : "";
}

static kernel_record read_kernel(arena *pool, reader map) {
    kernel_record kernel = {string_member(pool, map, ".name"), function_info_unknown()};
    function_info *info = &kernel.info;
    int64_t spills = number_member(map, ".vgpr_spill_count");
    int64_t threads = number_member(map, ".max_flat_workgroup_size");
    info->registers = number_member(map, ".vgpr_count");
    info->shared_bytes = number_member(map, ".group_segment_fixed_size");
    info->spill_bytes = spills < 0 ? -1 : 4 * spills;
    info->max_local = MAX(threads, 0);
    info->param_count = 0;
    reader arg = member(map, ".args");
    for (uint64_t left = next_item(&arg).number; left && !arg.damaged; left--, skip_value(&arg)) {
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

static bool find_metadata(const text *object, reader *out) {
    elf_section section;
    if (!elf_section_named(object, ".note", &section))
        return false;
    reader notes = {section.bytes, false};
    for (const unsigned char *head; (head = take(&notes, sizeof(Elf64_Nhdr)));) {
        Elf64_Nhdr note;
        memcpy(&note, head, sizeof(note));
        take(&notes, ROUND_UP((uint64_t)note.n_namesz, 4));
        const unsigned char *body = take(&notes, ROUND_UP((uint64_t)note.n_descsz, 4));
        *out = (reader){{body, note.n_descsz}, false};
        if (body && note.n_type == NOTE_AMDGPU_METADATA)
            return true;
    }
    return false;
}

bool code_object_list_kernels(arena *pool, compiled_kernel *compiled, kernel_list *kernels,
                              tl_error *err) {
    reader metadata;
    if (!find_metadata(&compiled->binary, &metadata))
        return error_set(err, "hiprtc's code object has no metadata");
    reader map = member(metadata, "amdhsa.kernels");
    for (uint64_t left = next_item(&map).number; left && !map.damaged; left--, skip_value(&map))
        ARRAY_PUSH(kernels, read_kernel(pool, map));
    return true;
}
