#include "backends/sim/ptx/debug_info.h"

#include <stdlib.h>
#include <string.h>

enum { TAG_ARRAY = 0x01, TAG_POINTER = 0x0f, TAG_REFERENCE = 0x10, TAG_SUBRANGE = 0x21 };
enum { TAG_MOVING_REFERENCE = 0x42, OPERATION_ADDRESS = 0x03, OPERATION_PLUS = 0x23 };
enum { TAG_FUNCTION = 0x2e, OPERATION_REGISTER = 0x90 };
enum {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_UPPER_BOUND = 0x2f,
    AT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_TYPE = 0x49,
    AT_SYMBOL = 0x2007,
};
enum {
    FORM_ADDRESS = 0x01,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4,
    FORM_DATA2,
    FORM_DATA4,
    FORM_DATA8,
    FORM_STRING,
    FORM_BLOCK,
    FORM_BLOCK1,
    FORM_DATA1,
    FORM_FLAG,
    FORM_SIGNED,
    FORM_STRING_OFFSET,
    FORM_UNSIGNED,
    FORM_FAR_REFERENCE,
    FORM_REFERENCE4 = 0x13,
};
enum { UNIT_HEADER_BYTES = 11, LONGEST_TYPE_CHAIN = 32 };

static void read_values(scanner *in, size_t bytes, debug_sections *sections, text *out) {
    do {
        uint64_t value = 0;
        if (in->kind == PTX_WORD || in->kind == PTX_DIRECTIVE) {
            ARRAY_PUSH(&sections->symbols, scanner_take(in, in->kind));
            value = sections->symbols.count;
            if (scanner_accept_mark(in, '+') || scanner_accept_mark(in, '-'))
                scanner_advance(in);
        } else {
            value = scanner_integer(in);
        }
        text_append_bytes(out, &value, bytes);
    } while (scanner_accept_mark(in, ','));
}

void debug_section_read(scanner *in, debug_sections *sections) {
    static const char *const WIDTHS[] = {"b8", "b16", "b32", "b64"};
    text *out = scanner_at(in, PTX_DIRECTIVE, "debug_abbrev") ? &sections->abbreviations
                : scanner_at(in, PTX_DIRECTIVE, "debug_info") ? &sections->entries
                                                              : NULL;
    while (in->kind != PTX_END && !scanner_accept_mark(in, '}')) {
        size_t width = 0;
        while (out && width < COUNT_OF(WIDTHS) && !scanner_at(in, PTX_DIRECTIVE, WIDTHS[width]))
            width++;
        scanner_advance(in);
        if (out && width < COUNT_OF(WIDTHS))
            read_values(in, (size_t)1 << width, sections, out);
    }
}

/* Past the end everything reads as 0. */
typedef struct {
    const char *at, *end;
} cursor;

static cursor take_bytes(cursor *in, uint64_t count) {
    const char *start = in->at;
    in->at += MIN(count, (uint64_t)(in->end - in->at));
    return (cursor){start, in->at};
}

static uint64_t take_fixed(cursor *in, size_t bytes) {
    uint64_t value = 0;
    cursor taken = take_bytes(in, bytes);
    memcpy(&value, taken.at, (size_t)(taken.end - taken.at));
    return value;
}

static uint64_t take_variable(cursor *in) {
    uint64_t value = 0, byte = 0x80;
    for (int shift = 0; byte & 0x80; shift += 7)
        value |= ((byte = take_fixed(in, 1)) & 0x7f) << (shift & 63);
    return value;
}

typedef struct {
    uint64_t tag, type, origin, bytes, count;
    array_shape shape;
    const char *name;
    const char *function; /* the symbol of the one that it lies in; may be NULL */
    uint64_t parent;      /* its position, from 1 */
    bool has_children;
    cursor location;
} entry;

typedef struct {
    cursor abbreviations;
    number_map shapes;  /* from an abbreviation's code to its offset */
    number_map offsets; /* from an entry's offset to its position, from 1 */
    ARRAY(entry) entries;
} unit;

static void index_abbreviations(unit *u) {
    cursor in = u->abbreviations;
    for (uint64_t code; (code = take_variable(&in));) {
        *number_map_place(&u->shapes, code) = (uint64_t)(in.at - u->abbreviations.at);
        take_variable(&in);
        take_fixed(&in, 1);
        while (take_variable(&in))
            take_variable(&in);
        take_variable(&in);
    }
}

static bool take_value(cursor *in, uint64_t form, uint64_t *number, cursor *block) {
    switch (form) {
    case FORM_FLAG:
    case FORM_DATA1: *number = take_fixed(in, 1); return true;
    case FORM_DATA2: *number = take_fixed(in, 2); return true;
    case FORM_STRING_OFFSET:
    case FORM_REFERENCE4:
    case FORM_DATA4: *number = take_fixed(in, 4); return true;
    case FORM_ADDRESS:
    case FORM_FAR_REFERENCE:
    case FORM_DATA8: *number = take_fixed(in, 8); return true;
    case FORM_SIGNED:
    case FORM_UNSIGNED: *number = take_variable(in); return true;
    case FORM_STRING: *block = take_bytes(in, strlen(in->at) + 1); return true;
    case FORM_BLOCK1: *block = take_bytes(in, take_fixed(in, 1)); return true;
    case FORM_BLOCK2: *block = take_bytes(in, take_fixed(in, 2)); return true;
    case FORM_BLOCK4: *block = take_bytes(in, take_fixed(in, 4)); return true;
    case FORM_BLOCK: *block = take_bytes(in, take_variable(in)); return true;
    default: return false;
    }
}

static bool take_entry(cursor *in, cursor shape, entry *out) {
    *out = (entry){.tag = take_variable(&shape)};
    out->has_children = take_fixed(&shape, 1);
    for (uint64_t attribute; (attribute = take_variable(&shape));) {
        uint64_t number = 0;
        cursor block = {0};
        if (!take_value(in, take_variable(&shape), &number, &block))
            return false;
        switch (attribute) {
        case AT_LOCATION: out->location = block; break;
        case AT_NAME: out->name = block.at; break;
        case AT_SYMBOL: out->function = block.at; break;
        case AT_BYTE_SIZE: out->bytes = number; break;
        case AT_UPPER_BOUND: out->count = number + 1; break;
        case AT_COUNT: out->count = number; break;
        case AT_ORIGIN: out->origin = number; break;
        case AT_TYPE: out->type = number; break;
        default: break;
        }
    }
    return true;
}

static void read_entries(unit *u, const text *section) {
    cursor in = {section->data, section->data + section->length};
    size_t array = 0, parent = 0;
    for (take_bytes(&in, UNIT_HEADER_BYTES); in.at < in.end;) {
        uint64_t offset = (uint64_t)(in.at - section->data), code = take_variable(&in);
        uint64_t shape = number_map_get(&u->shapes, code);
        entry next;
        if (!code) {
            parent = parent ? u->entries.items[parent - 1].parent : 0;
            continue;
        }
        if (!shape ||
            !take_entry(&in, (cursor){u->abbreviations.at + shape, u->abbreviations.end}, &next))
            return;
        if (next.tag == TAG_ARRAY)
            array = u->entries.count + 1, next.count = 1;
        if (next.tag == TAG_SUBRANGE && array) {
            u->entries.items[array - 1].count *= next.count;
            shape_add_dimension(&u->entries.items[array - 1].shape, next.count);
        }
        next.parent = parent;
        if (next.tag != TAG_FUNCTION)
            next.function = parent ? u->entries.items[parent - 1].function : NULL;
        ARRAY_PUSH(&u->entries, next);
        parent = next.has_children ? u->entries.count : parent;
        *number_map_place(&u->offsets, offset) = u->entries.count;
    }
}

static const entry *entry_at(const unit *u, uint64_t offset) {
    uint64_t position = number_map_get(&u->offsets, offset);
    return position ? &u->entries.items[position - 1] : NULL;
}

static bool is_pointer(const entry *type) {
    return type->tag == TAG_POINTER || type->tag == TAG_REFERENCE ||
           type->tag == TAG_MOVING_REFERENCE;
}

static void measure(const unit *u, const entry *type, source_variable *variable) {
    size_t count = 1;
    for (int links = 0; type && links < LONGEST_TYPE_CHAIN; links++) {
        if (type->tag == TAG_ARRAY) {
            count *= type->count;
            for (uint32_t i = 0; i < type->shape.rank; i++)
                shape_add_dimension(&variable->shape, type->shape.dims[i]);
        } else if (is_pointer(type) || type->bytes) {
            variable->element_bytes = is_pointer(type) ? 8 : type->bytes;
            variable->bytes = count * variable->element_bytes;
            return;
        }
        type = entry_at(u, type->type);
    }
}

/* False unless the location is a symbol, or a place in the frame that a symbol names. */
static bool take_address(cursor in, const string_list *symbols, source_variable *variable) {
    if (take_fixed(&in, 1) != OPERATION_ADDRESS)
        return false;
    uint64_t symbol = take_fixed(&in, 8);
    if (!symbol || symbol > symbols->count)
        return false;
    variable->symbol = symbols->items[symbol - 1];
    variable->is_in_frame = take_fixed(&in, 1) == OPERATION_PLUS;
    variable->offset = take_variable(&in);
    return true;
}

static void add_variable(const unit *u, const entry *found, const entry *declared,
                         const string_list *symbols, ptx_module *module) {
    source_variable variable = {0};
    if (!take_address(found->location, symbols, &variable))
        return;
    variable.name = arena_string(&module->pool, declared->name);
    measure(u, entry_at(u, declared->type), &variable);
    if (variable.bytes)
        ARENA_PUSH(&module->pool, &module->source_variables, variable);
}

/* Looks through qualifiers and other names. NULL if the type is no pointer. */
static const entry *as_pointer(const unit *u, const entry *type) {
    for (int links = 0; type && type->tag != TAG_ARRAY && links < LONGEST_TYPE_CHAIN; links++) {
        if (is_pointer(type))
            return type;
        type = entry_at(u, type->type);
    }
    return NULL;
}

/* A register's number is its name, with the last letter in the lowest byte. */
static const char *register_name(arena *pool, uint64_t number) {
    char name[sizeof(number) + 1] = "", *first = name + sizeof(number);
    for (; number; number >>= 8)
        *--first = (char)number;
    return arena_string(pool, first);
}

static void add_row_pointer(const unit *u, const entry *found, const entry *declared,
                            const string_list *symbols, ptx_module *module) {
    const entry *pointer = as_pointer(u, entry_at(u, declared->type));
    row_pointer added = {0};
    cursor in = found->location;
    if (!pointer)
        return;
    if (pointer->tag == TAG_POINTER)
        shape_add_dimension(&added.rows.shape, 1); /* the first index is never checked */
    measure(u, entry_at(u, pointer->type), &added.rows);
    if (!added.rows.bytes || added.rows.shape.rank < 2)
        return;
    if (found->function && take_fixed(&in, 1) == OPERATION_REGISTER) {
        added.rows.symbol = arena_string(&module->pool, found->function);
        added.held_in = register_name(&module->pool, take_variable(&in));
    } else if (!take_address(found->location, symbols, &added.rows) || !added.rows.is_in_frame) {
        return;
    }
    added.rows.name = arena_string(&module->pool, declared->name);
    ARENA_PUSH(&module->pool, &module->row_pointers, added);
}

void debug_sections_finish(debug_sections *sections, ptx_module *module) {
    const text *shapes = &sections->abbreviations;
    if (shapes->length && sections->entries.length) {
        unit u = {.abbreviations = {shapes->data, shapes->data + shapes->length}};
        index_abbreviations(&u);
        read_entries(&u, &sections->entries);
        for (size_t i = 0; i < u.entries.count; i++) {
            const entry *found = &u.entries.items[i];
            const entry *declared = found->origin ? entry_at(&u, found->origin) : found;
            if (!found->location.at || !declared || !declared->name)
                continue;
            add_variable(&u, found, declared, &sections->symbols, module);
            add_row_pointer(&u, found, declared, &sections->symbols, module);
        }
        number_map_free(&u.shapes);
        number_map_free(&u.offsets);
        free(u.entries.items);
    }
    text_free(&sections->abbreviations);
    text_free(&sections->entries);
    free(sections->symbols.items);
}
