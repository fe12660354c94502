/* Loads, stores and fences. */
#include "backends/sim/instructions/accesses.h"

#include "backends/sim/instructions/moves.h"
#include "backends/sim/machine/held_atomics.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/stale_lines.h"
#include "backends/sim/machine/taint.h"

#include <inttypes.h>
#include <string.h>

/* Fences */

static bool fence(subgroup *s, const instruction *in, uint64_t lanes) {
    if (in->flags & ORDERS_GLOBAL)
        held_fence(s, lanes, in->scope);
    lanes_fence(s, lanes, in->flags, in->scope);
    return true;
}

static void emit_fence(builder *b, uint16_t spaces, access_scope scope) {
    instruction *in = emit_on_subgroup(b, fence, NO_OPERANDS, NO_OPERANDS);
    in->flags = spaces;
    in->scope = scope;
}

static bool acquire(subgroup *s, const instruction *in, uint64_t lanes) {
    (void)in, (void)lanes;
    stale_lines_drop(s->group);
    return true;
}

/* Whoever reads a signal learns what it tells, so acquiring only concerns the group's cache. */
static void emit_acquire(builder *b, access_scope scope) {
    if (scope != SCOPE_GROUP)
        emit_on_subgroup(b, acquire, NO_OPERANDS, NO_OPERANDS);
}

static access_scope take_scope(builder *b) {
    int word = take_one_of(b, WORDS("cta", "cluster", "gpu", "gl", "sys"));
    return word == 0 ? SCOPE_GROUP : word == 1 ? SCOPE_CLUSTER : SCOPE_DEVICE;
}

static void decode_fence(builder *b) {
    enum { ACQUIRE, RELEASE };
    int spaces = take_one_of(b, WORDS("shared", "global", "all"));
    int order = take_one_of(b, WORDS("acquire", "release", "acq_rel", "sc"));
    access_scope scope = take_scope(b);
    take(b, "mbarrier_init");
    take_prefixed(b, "sync_restrict::");
    if (order != ACQUIRE)
        emit_fence(b, spaces < 0 ? ORDERS_ALL : (uint16_t)(spaces + 1), scope);
    if (order != RELEASE)
        emit_acquire(b, scope);
}

static bool land(subgroup *s, const instruction *in, uint64_t lanes) {
    (void)in;
    held_fence(s, lanes, SCOPE_DEVICE);
    return true;
}

/* A sequentially consistent load releases nothing, but it may not overtake its thread's atomics. */
static void decode_land(builder *b) {
    emit_on_subgroup(b, land, NO_OPERANDS, NO_OPERANDS);
}

static bool fence_proxy(subgroup *s, const instruction *in, uint64_t lanes) {
    (void)in, (void)lanes;
    s->group->proxy_fenced = ++s->machine->now;
    return true;
}

static void decode_proxy_fence(builder *b) {
    if (take_prefixed(b, "async"))
        emit_on_subgroup(b, fence_proxy, NO_OPERANDS, NO_OPERANDS);
    decode_nothing(b);
}

static bool make_available(subgroup *s, const instruction *in, uint64_t lanes) {
    (void)in, (void)lanes;
    s->group->made_available = ++s->machine->now;
    return true;
}

static bool make_visible(subgroup *s, const instruction *in, uint64_t lanes) {
    (void)in, (void)lanes;
    s->group->visible_until = s->group->heard;
    s->machine->now++;
    return true;
}

static void decode_make(builder *b) {
    int what = take_one_of(b, WORDS("available", "visible"));
    b->is_lacking |= what < 0;
    emit_on_subgroup(b, what ? make_visible : make_available, NO_OPERANDS, NO_OPERANDS);
}

access_terms take_access_terms(builder *b) {
    enum { WEAK, VOLATILE, RELAXED, ACQUIRE, RELEASE, BOTH };
    int order =
        take_one_of(b, WORDS("weak", "volatile", "relaxed", "acquire", "release", "acq_rel"));
    bool skips_cache = take_one_of(b, WORDS("cg", "cv", "wt")) >= 0;
    access_terms terms = {.scope = take_scope(b), .acquires = order == ACQUIRE || order == BOTH};
    terms.order = order >= RELAXED                   ? ORDER_RELAXED
                  : order == VOLATILE || skips_cache ? ORDER_VOLATILE
                                                     : ORDER_PLAIN;
    while (take_one_of(b, WORDS("nc", "ca", "cs", "lu", "wb", "mmio")) >= 0) {
    }
    take_cache_hints(b);
    if (order >= RELEASE)
        emit_fence(b, ORDERS_ALL, terms.scope);
    return terms;
}

void finish_access(builder *b, access_terms terms) {
    if (terms.acquires)
        emit_acquire(b, terms.scope);
}

size_t take_vector(builder *b) {
    return (size_t)1 << (take_one_of(b, WORDS("v2", "v4", "v8")) + 1);
}

/* What a load and a store have in common */

typedef struct {
    access_terms terms;
    bool is_incoherent, is_nonprivate;
    state_space space;
    value_type type;
    size_t count;
    uint32_t size, bytes; /* of one value, and of all */
    const ptx_operand *values;
    private_place private; /* known only where the access lies in it, and is aligned */
} access;

static access take_access(builder *b, size_t address_position) {
    access a = {.terms = take_access_terms(b), .space = take_space(b), .count = take_vector(b)};
    a.is_nonprivate = take(b, "nonprivate");
    a.is_incoherent = a.is_nonprivate || take(b, "incoherent");
    a.type = take_type(b);
    a.size = (uint32_t)TYPES[a.type].bits / 8;
    a.bytes = a.size * (uint32_t)a.count;
    a.values = written(b, !address_position);
    b->is_lacking |= !a.size || a.bytes > 4 * MOST_WORDS || written_count(a.values) != a.count;
    private_place place = private_place_of(b, written_item(b, written(b, address_position), 0));
    uint32_t align = a.space == SPACE_PARAM ? MIN(a.size, 4) : a.bytes;
    if (!b->is_lacking && align && place.is_known && a.size <= 8 && place.offset >= place.first &&
        place.offset <= (int64_t)place.end - a.bytes && place.offset % align == 0)
        a.private = place;
    if (a.private.frame)
        a.private.name =
            private_place_in_frame(
                b, (private_place){true, place.first, place.first, place.end, .frame = place.frame},
                place.offset - place.first)
                .name;
    return a;
}

static void describe_access(instruction *in, const access *a) {
    in->type = a->type;
    in->order = a->terms.order;
    in->scope = a->terms.scope;
    in->is_atomic = a->terms.order >= ORDER_RELAXED;
    in->is_incoherent = a->is_incoherent;
    in->is_nonprivate = a->is_nonprivate;
}

/* Loads */

static bool load(bank *b, const instruction *in, uint32_t lanes) {
    static const access_kind KINDS[] = {ACCESS_READ, ACCESS_VOLATILE_READ, ACCESS_STRONG_READ};
    memory_request request;
    payload data;
    if (!request_of(b, in, lanes, in->is_poll ? ACCESS_STRONG_READ : KINDS[in->order], &request) ||
        !memory_read(&request, &data))
        return false;
    payload_give(&data, b, in->results, in->result_count, lanes);
    return true;
}

/* From a parameter of the entry, which is variable number `target`. */
static bool load_parameter(bank *b, const instruction *in, uint32_t lanes) {
    uint32_t words[MOST_WORDS] = {0}, *next = words;
    memcpy(words, b->of->machine->variables[in->target].data + in->offset, in->bytes);
    for (const operand *result = in->results; result < in->results + in->result_count; result++) {
        for (uint32_t r = 0; r < operand_rows(*result); r++, next++) {
            row same;
            fill_row(&same, *next);
            row_write(b, result->slot + r, &same, lanes);
        }
    }
    return true;
}

static void emit_load(builder *b, const access *a, const operand *words, size_t count) {
    const ptx_variable *variable = written_item(b, written(b, 1), 0)->variable;
    address_operand address = address_at(b, 1);
    bool is_parameter = variable && variable->space == SPACE_PARAM &&
                        !b->frame->storage[variable->number].is_known && address.offset >= 0 &&
                        (uint64_t)address.offset + a->bytes <= variable->bytes;
    instruction *in =
        emit_on_bank(b, is_parameter ? load_parameter : load, words, count, OPERANDS(address.base));
    describe_access(in, a);
    in->target = is_parameter ? variable_index(b, variable) : 0;
    in->space = a->space;
    in->bytes = a->bytes;
    in->offset = address.offset;
    in->effect = a->terms.order ? EFFECT_POLLS : EFFECT_NONE;
    finish_access(b, a->terms);
}

static void load_private(builder *b, const access *a) {
    size_t first = b->out->code.count;
    for (size_t i = 0; i < a->count; i++) {
        int64_t offset = a->private.offset + (int64_t)(i * a->size);
        int bits = TYPES[a->type].bits;
        operand value =
            piece_of_word(b, private_word(offset, bits), bits, (size_t)offset % 4 / a->size);
        emit_extension(b, result_of(b, written_item(b, a->values, i), a->type), value, a->type);
    }
    for (size_t i = first; i < b->out->code.count; i++)
        b->out->code.items[i].text = a->private.name;
}

static void decode_load(builder *b) {
    access a = take_access(b, 1);
    operand results[MOST_WORDS] = {0}, words[MOST_WORDS] = {0};
    int bits = TYPES[a.type].bits;
    bool fits = true;
    if (b->is_lacking || a.private.is_known) {
        load_private(b, b->is_lacking ? &(access){0} : &a);
        return;
    }
    for (size_t i = 0; i < a.count; i++) {
        results[i] = result_of(b, written_item(b, a.values, i), a.type);
        fits &= bits >= 32
                    ? results[i].bits == bits
                    : a.count == 1 && results[i].bits <= (type_is_signed(a.type) ? bits : 32);
    }
    if (fits) {
        emit_load(b, &a, results, a.count);
        return;
    }
    size_t each = (size_t)MAX(32 / bits, 1), count = CEIL_DIV(a.count, each);
    for (size_t i = 0; i < count; i++)
        words[i] = new_register(b, MAX(bits, 32));
    emit_load(b, &a, words, count);
    for (size_t i = 0; i < a.count; i++)
        emit_extension(b, results[i], piece_of_word(b, words[i / each], bits, i % each), a.type);
}

/* Stores */

static bool store(bank *b, const instruction *in, uint32_t lanes) {
    static const access_kind KINDS[] = {ACCESS_WRITE, ACCESS_VOLATILE_WRITE, ACCESS_STRONG_WRITE};
    memory_request request;
    payload data;
    payload_take(&data, b, in, in->sources + 1, in->source_count - 1U, lanes);
    return request_of(b, in, lanes, KINDS[in->order], &request) && memory_write(&request, &data);
}

instruction *emit_store(builder *b, address_operand address, state_space space,
                        const operand *words, size_t count, uint32_t bytes) {
    operand sources[MOST_WORDS + 1] = {address.base};
    memcpy(sources + 1, words, count * sizeof(operand));
    instruction *in = emit_on_bank(b, store, NO_OPERANDS, sources, count + 1);
    in->space = space;
    in->bytes = bytes;
    in->offset = address.offset;
    return in;
}

static void store_private(builder *b, const access *a, int64_t offset, operand value) {
    bool owns_word = offset == a->private.first &&
                     a->private.end - a->private.first == value.bits / 8U &&
                     a->space == SPACE_PARAM;
    if (value.bits >= 32 || owns_word) {
        emit_move(b, private_word(offset, value.bits), value);
        return;
    }
    operand word = private_word(offset, 32);
    instruction *in = compute(b, word, OPERANDS(value, word), "merge");
    in->operation = (uint8_t)(8 * (offset % 4));
    in->bytes = ((1U << value.bits) - 1) << in->operation;
    in->stores_private = true;
}

static void decode_store(builder *b) {
    access a = take_access(b, 0);
    operand values[MOST_WORDS], words[MOST_WORDS];
    if (b->is_lacking)
        return;
    size_t each = a.private.offset % 4 ? 1 : MIN((size_t)MAX(4 / a.size, 1), a.count),
           count = a.count / each;
    for (size_t i = 0; i < a.count; i++)
        values[i] = source_of(b, written_item(b, a.values, i), a.type);
    for (size_t i = 0; i < count; i++) {
        words[i] = word_of_pieces(b, values + i * each, each);
        if (a.private.is_known)
            store_private(b, &a, a.private.offset + (int64_t)(i * each * a.size), words[i]);
    }
    if (!a.private.is_known)
        describe_access(emit_store(b, address_at(b, 0), a.space, words, count, a.bytes), &a);
}

/* What front ends add */

static bool check_index(bank *b, const instruction *in, uint32_t lanes) {
    if (!require_defined(b, in, in->sources[0], lanes, "makes an address"))
        return false;
    FOR_EACH_SET (lane, lanes) {
        uint64_t index = lane_value(b, in->sources[0], lane),
                 length = lane_value(b, in->sources[1], lane);
        index = in->type == TYPE_S32 ? (uint64_t)(int32_t)index : index;
        int64_t unit = in->bytes;
        if (unit > 1)
            index = (uint64_t)((int64_t)index / unit - ((int64_t)index % unit < 0));
        if (index >= length)
            return machine_fault(b->of->machine, HAZARD_BOUNDS, in,
                                 "%s uses %s[%" PRId64 "], %s of that array, which has %" PRIu64
                                 " elements",
                                 lane_phrase(b, lane).text, in->text, (int64_t)index,
                                 (int64_t)index < 0 ? "before the start" : "past the end", length);
    }
    return true;
}

instruction *emit_index_check(builder *b, operand index, operand length, const char *name) {
    instruction *in = emit_on_bank(b, check_index, NO_OPERANDS, OPERANDS(index, length));
    in->text = arena_string(&b->out->pool, name);
    in->effect = EFFECT_NONE;
    return in;
}

static void decode_index(builder *b) {
    value_type type = take_type(b);
    const char *name = written(b, 2)->name;
    operand index = source_at(b, 0, type);
    emit_index_check(b, index, source_at(b, 1, type), name ? name : "")->type = type;
}

static bool find_size(bank *b, const instruction *in, uint32_t lanes) {
    const machine *m = b->of->machine;
    FOR_EACH_SET (lane, lanes) {
        uint64_t address = lane_value(b, in->sources[0], lane), end = address;
        if (window_kind_of(address) == WINDOW_BUFFER &&
            window_index_of(address) < m->buffers.count) {
            const array_facts *facts = &m->buffers.items[window_index_of(address)].facts;
            end = MAX(end, facts->address + facts->bytes);
        }
        lane_write(b, in->results[0], lane, end - address, origin_of(b, in, in->sources[0], lane));
    }
    return true;
}

static void decode_size(builder *b) {
    take_type(b);
    emit_on_bank(b, find_size, OPERANDS(result_at(b, 0, TYPE_U64)),
                 OPERANDS(source_at(b, 1, TYPE_U64)))
        ->effect = EFFECT_NONE;
}

const opcode_row ACCESS_OPCODES[] = {{"ld", decode_load},
                                     {"ldu", decode_load},
                                     {"st", decode_store},
                                     {"fence", decode_fence},
                                     {"membar", decode_fence},
                                     {"sim.fence", decode_fence},
                                     {"sim.make", decode_make},
                                     {"sim.land", decode_land},
                                     {"fence.proxy", decode_proxy_fence},
                                     {"membar.proxy", decode_nothing},
                                     {"prefetch", decode_nothing},
                                     {"prefetchu", decode_nothing},
                                     {"applypriority", decode_nothing},
                                     {"sim.index", decode_index},
                                     {"sim.size", decode_size},
                                     {0}};
