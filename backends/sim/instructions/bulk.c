/* Hopper's copy engine. A copy is made at once, but nobody knows of it before its barrier says so.
 */
#include "backends/sim/instructions/accesses.h"
#include "backends/sim/instructions/combining.h"
#include "backends/sim/instructions/descriptor.h"
#include "backends/sim/instructions/memory_barriers.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/staging.h"
#include "backends/sim/machine/taint.h"

#include <string.h>

enum { PIECE = 16, BOX_ALIGN = 128, LARGEST_COPY = 1 << SHARED_OFFSET_BITS };

/* Repeated, it is a NaN in every type. */
static const uint16_t FILLED_NAN = 0x7ff7;

/* By a descriptor's `element`. */
static const value_type ELEMENTS[] = {TYPE_U8,   TYPE_U16, TYPE_U32, TYPE_S32, TYPE_U64,
                                      TYPE_S64,  TYPE_F16, TYPE_F32, TYPE_F32, TYPE_F64,
                                      TYPE_BF16, TYPE_F32, TYPE_F32};

tensor_descriptor descriptor_of(const tensor_map *map, uint64_t address) {
    const dtype_info *type = &DTYPES[map->element];
    value_type element = type_named(type->name)
                             ? type_named(type->name)
                             : integer_type(MAX(type->bits, 8), type->bits > 16 && type->is_signed);
    tensor_descriptor d = {
        address, .last_dimension = (uint32_t)map->rank - 1,
        .interleave = map->interleave_bytes / 16,
        .swizzle = map->swizzle_bytes ? (uint32_t)__builtin_ctz(map->swizzle_bytes) - 4 : 0,
        .fills_nan = map->fills_nan};
    while (d.element < COUNT_OF(ELEMENTS) && ELEMENTS[d.element] != element)
        d.element++;
    d.element %= COUNT_OF(ELEMENTS);
    memcpy(d.strides, map->strides, sizeof(d.strides));
    for (int i = 0; i < map->rank; i++) {
        d.dims[i] = (uint32_t)map->dims[i];
        d.box[i] = map->box[i];
        d.steps[i] = map->element_strides[i];
    }
    return d;
}

/* The sources of a copy. The coordinates of a box follow. */
enum { SOURCE_SHARED, SOURCE_OTHER, SOURCE_SIZE, SOURCE_BARRIER, SOURCE_RANKS, SOURCE_COORDINATES };
/* Its `flags`. `space` is that of the other address, which is the descriptor's for a box. */
enum { TO_SHARED = 1, REDUCES = 2 };

typedef struct {
    bank *on;
    const instruction *in;
    uint64_t lane;
    tensor_descriptor map;
    value_type element;
    uint32_t counts[TENSOR_MAP_MAX_RANK]; /* of a box's elements */
    size_t row_bytes, rows;               /* a plain copy is one row */
    staging stage;
} bulk_copy;

static uint64_t given(const bulk_copy *c, size_t position) {
    return lane_value(c->on, c->in->sources[position], c->lane);
}

static size_t rank_of(const bulk_copy *c) {
    return c->in->source_count - (size_t)SOURCE_COORDINATES;
}

static origin reduce_piece(const memory_request *r, uint64_t lane, unsigned char *bytes,
                           const void *context) {
    const mover *m = context;
    uint64_t old = 0, added = 0;
    memcpy(&old, bytes, r->bytes);
    memcpy(&added, m->stage->bytes + m->staged.lane[lane], r->bytes);
    old = combine(r->in->operation, m->element, old, added);
    memcpy(bytes, &old, r->bytes);
    return m->stage->origins ? m->stage->origins[m->staged.lane[lane]] : 0;
}

static mover mover_for(bulk_copy *c, access_kind kind, state_space space) {
    return (mover){.request = {c->on, c->in, kind, space, .actor = (int)c->lane,
                               .time = c->on->of->machine->now},
                   .stage = &c->stage,
                   .queue = QUEUE_BULK,
                   .change = reduce_piece,
                   .element = c->element};
}

static bool is_invalid(const bulk_copy *c, hazard_kind kind, const char *what) {
    return machine_fault(c->on->of->machine, kind, c->in, "%s starts a bulk copy %s",
                         lane_phrase(c->on, c->lane).text, what);
}

static bool measure_box(bulk_copy *c) {
    c->stage = (staging){(unsigned char *)&c->map, .size = sizeof(c->map)};
    mover reader = mover_for(c, ACCESS_READ, SPACE_GENERIC);
    mover_add_run(&reader, given(c, SOURCE_OTHER), 0, sizeof(c->map), PIECE);
    bool is_read = mover_finish(&reader);
    origin from = c->stage.origins ? c->stage.origins[0] : 0;
    c->stage.bytes = NULL;
    staging_free(&c->stage);
    const tensor_descriptor *map = &c->map;
    if (!is_read || (from && !origin_is_used(c->on, c->lane, c->in, from, "is a tensor map")))
        return false;
    if (map->interleave)
        return machine_lacks(c->on->of->machine, c->in, "tensor maps that are interleaved");
    bool is_sound = map->last_dimension + 1 == rank_of(c) && map->element < COUNT_OF(ELEMENTS) &&
                    map->swizzle <= 3;
    uint64_t misfit = map->address;
    c->rows = 1;
    for (size_t d = 0; is_sound && d < rank_of(c); d++) {
        is_sound = map->box[d] && map->box[d] <= 256 && map->steps[d];
        c->counts[d] = d && is_sound ? CEIL_DIV(map->box[d], map->steps[d]) : map->box[d];
        c->rows *= d ? c->counts[d] : 1;
        misfit |= d ? map->strides[d - 1] : 0;
    }
    if (!is_sound)
        return is_invalid(c, HAZARD_BOUNDS, "with a tensor map that is not valid for it");
    c->element = ELEMENTS[map->element];
    c->row_bytes = c->counts[0] * (size_t)TYPES[c->element].bits / 8;
    return misfit % PIECE == 0 ||
           is_invalid(c, HAZARD_MISALIGNED,
                      "from a tensor whose address or strides are no multiples of 16 bytes");
}

static bool check_corner(const bulk_copy *c) {
    if (given(c, SOURCE_COORDINATES) * (uint64_t)TYPES[c->element].bits / 8 % PIECE)
        return is_invalid(c, HAZARD_MISALIGNED,
                          "of a box that starts at no multiple of 16 bytes within a row");
    for (size_t d = 0; d < rank_of(c) && !(c->in->flags & TO_SHARED); d++)
        if ((int32_t)given(c, SOURCE_COORDINATES + d) < 0)
            return is_invalid(c, HAZARD_BOUNDS, "that stores a box at a negative coordinate");
    return true;
}

/* Only the part of each row that lies inside the tensor, but a card stores whole pieces. */
static void add_box_rows(const bulk_copy *c, mover *m, uint32_t largest) {
    int64_t size = TYPES[c->element].bits / 8, first = (int32_t)given(c, SOURCE_COORDINATES);
    int64_t length =
        c->in->flags & TO_SHARED ? c->map.dims[0] : ROUND_UP(c->map.dims[0], PIECE / size);
    int64_t from = MAX(first, 0), end = MIN(first + c->counts[0], length);
    for (size_t number = 0; number < c->rows && from < end; number++) {
        uint64_t address = c->map.address + (uint64_t)(from * size);
        bool is_inside = true;
        for (size_t d = 1, rest = number; d < rank_of(c); rest /= c->counts[d++]) {
            int64_t at = (int32_t)given(c, SOURCE_COORDINATES + d) +
                         (int64_t)(rest % c->counts[d]) * c->map.steps[d];
            is_inside &= at >= 0 && at < c->map.dims[d];
            address += (uint64_t)at * c->map.strides[d - 1];
        }
        if (is_inside)
            mover_add_run(m, address, number * c->row_bytes + (size_t)((from - first) * size),
                          (size_t)((end - from) * size), largest);
    }
}

static bool move_other_side(bulk_copy *c, access_kind kind) {
    mover m = mover_for(c, kind, rank_of(c) ? SPACE_GLOBAL : c->in->space);
    uint32_t largest = kind == ACCESS_ATOMIC ? (uint32_t)TYPES[c->element].bits / 8 : PIECE;
    if (rank_of(c))
        add_box_rows(c, &m, largest);
    else
        mover_add_run(&m, given(c, SOURCE_OTHER), 0, c->row_bytes, largest);
    return mover_finish(&m);
}

static bool move_shared_side(bulk_copy *c, access_kind kind, uint32_t address) {
    mover m = mover_for(c, kind, SPACE_SHARED);
    uint32_t width = c->map.swizzle ? PIECE << c->map.swizzle : 0;
    for (size_t number = 0; number < c->rows; number++)
        for (size_t at = 0; at < c->row_bytes; at += PIECE)
            mover_add(
                &m,
                swizzled(address + (uint32_t)(number * MAX(c->row_bytes, width) + at), width, 0),
                number * c->row_bytes + at, PIECE);
    return mover_finish(&m);
}

static bool deliver(bulk_copy *c, uint32_t address, uint32_t barrier) {
    machine *m = c->on->of->machine;
    uint32_t time = ++m->now;
    return move_shared_side(c, ACCESS_BULK, address) &&
           memory_barrier_receive(c->on, c->in, c->lane, barrier, (uint32_t)c->stage.size,
                                  bulk_token(m, time));
}

static bool copy_to_shared(bulk_copy *c) {
    uint32_t address = (uint32_t)given(c, SOURCE_SHARED),
             barrier = (uint32_t)given(c, SOURCE_BARRIER);
    uint32_t ranks = given(c, SOURCE_RANKS) & 0xffff;
    for (size_t at = 0; c->map.fills_nan && at < c->stage.size; at += sizeof(FILLED_NAN))
        memcpy(c->stage.bytes + at, &FILLED_NAN, sizeof(FILLED_NAN));
    if (!move_other_side(c, ACCESS_READ))
        return false;
    FOR_EACH_SET (rank, ranks)
        if (!deliver(c, shared_address_at_rank(address, (uint32_t)rank),
                     shared_address_at_rank(barrier, (uint32_t)rank)))
            return false;
    return ranks || deliver(c, address, barrier);
}

static bool copy_for_lane(bulk_copy *c) {
    if (rank_of(c) && (!measure_box(c) || !check_corner(c)))
        return false;
    uint64_t misfit = rank_of(c) ? given(c, SOURCE_SHARED) % BOX_ALIGN
                                 : (given(c, SOURCE_SHARED) | given(c, SOURCE_OTHER)) % PIECE;
    if (misfit || c->row_bytes % PIECE)
        return is_invalid(c, HAZARD_MISALIGNED,
                          rank_of(c) ? "of a box whose place in shared memory is no multiple of "
                                       "128 bytes, or whose rows are none of 16"
                                     : "whose addresses or size are no multiples of 16 bytes");
    if (c->rows * c->row_bytes > LARGEST_COPY)
        return is_invalid(c, HAZARD_BOUNDS, "that is larger than any shared memory");
    c->stage = staging_new(c->rows * c->row_bytes);
    c->on->of->machine->now++;
    bool ok = c->in->flags & TO_SHARED
                  ? copy_to_shared(c)
                  : move_shared_side(c, ACCESS_ASYNC_READ, (uint32_t)given(c, SOURCE_SHARED)) &&
                        move_other_side(c, c->in->flags & REDUCES ? ACCESS_ATOMIC : ACCESS_WRITE);
    staging_free(&c->stage);
    return ok;
}

static bool copy(bank *b, const instruction *in, uint32_t lanes) {
    for (size_t i = 0; i < in->source_count; i++)
        if (!require_defined(b, in, in->sources[i], lanes, "makes an address"))
            return false;
    FOR_EACH_SET (lane, lanes) {
        bulk_copy c = {b,
                       in,
                       lane,
                       .element = in->source_type,
                       .row_bytes = lane_value(b, in->sources[SOURCE_SIZE], lane),
                       .rows = 1};
        if (!copy_for_lane(&c))
            return false;
    }
    return true;
}

static void decode_copy(builder *b) {
    size_t rank = (size_t)take_one_of(b, WORDS("1d", "2d", "3d", "4d", "5d")) + 1;
    state_space to = take_space(b), from = take_space(b);
    size_t other = to == SPACE_SHARED, next = rank ? 2 : 3;
    bool reduces = string_starts_with(b->name, "cp.reduce");
    operand zero = constant(b, 0, 32),
            sources[SOURCE_COORDINATES + TENSOR_MAP_MAX_RANK] = {
                part_of(whole_address_at(b, !other), 0, 32), whole_address_at(b, other),
                rank ? zero : source_at(b, 2, TYPE_U32), zero, zero};
    if (take_one_of(b, WORDS("bulk_group", "mbarrier::complete_tx::bytes")) == 1)
        sources[SOURCE_BARRIER] = part_of(whole_address_at(b, next++), 0, 32);
    if (take(b, "multicast::cluster"))
        sources[SOURCE_RANKS] = source_at(b, next, TYPE_U16);
    for (size_t d = 0; d < rank; d++)
        sources[SOURCE_COORDINATES + d] =
            source_of(b, written_item(b, written_item(b, written(b, other), 1), d), TYPE_S32);
    while (take_one_of(b, WORDS("tensor", "tile", "noftz")) >= 0) {
    }
    take_cache_hints(b);
    instruction *in = emit_on_bank(b, copy, NO_OPERANDS, sources, SOURCE_COORDINATES + rank);
    in->space = other ? from : to;
    in->flags = (other ? TO_SHARED : 0) | (reduces ? REDUCES : 0);
    in->operation = reduces ? take_combination(b) : 0;
    in->source_type = take_type(b);
    b->is_lacking |=
        b->out->subgroup_size != ROW_LANES ||
        (reduces &&
         (other || (!rank && (TYPES[in->source_type].bits < 16 || in->source_type == TYPE_B128))));
}

/* Making tensor maps on the device */

static void decode_replace(builder *b) {
    static const char *const NAMES[] = {
        "global_dim", "box_dim",  "element_stride",    "global_stride", "global_address",
        "rank",       "elemtype", "interleave_layout", "swizzle_mode",  "fill_mode",
        NULL};
#define AT(field) offsetof(tensor_descriptor, field)
    static const size_t OFFSETS[] = {
        AT(dims),           AT(box),     AT(steps),      AT(strides), AT(address),
        AT(last_dimension), AT(element), AT(interleave), AT(swizzle), AT(fills_nan)};
#undef AT
    enum { STRIDES = 3, FIRST_IN_BYTES = 850 };
    int field = take_one_of(b, NAMES);
    take(b, "b1024");
    value_type type = take_type(b);
    uint32_t bytes = (uint32_t)TYPES[type].bits / 8;
    int64_t position = field <= STRIDES ? written_integer(b, 1) : 0;
    b->is_lacking |=
        field < 0 || position < 0 || position >= TENSOR_MAP_MAX_RANK || (bytes != 4 && bytes != 8);
    if (b->is_lacking)
        return;
    address_operand address = address_at(b, 0);
    operand value = source_at(b, field <= STRIDES ? 2 : 1, type);
    if (field == STRIDES && b->out->ptx_version < FIRST_IN_BYTES)
        value = COMPUTED(b, 64, OPERANDS(value, constant(b, 4, 32)), "shl_64");
    address.offset += (int64_t)OFFSETS[field] + position * bytes;
    emit_store(b, address, take_space(b), OPERANDS(value), bytes);
}

static bool publish(bank *b, const instruction *in, uint32_t lanes) {
    bulk_copy c = {b, in, (uint64_t)first_lane(lanes), .stage = staging_new(TENSOR_MAP_BYTES)};
    mover reader = mover_for(&c, ACCESS_READ, SPACE_SHARED),
          writer = mover_for(&c, ACCESS_WRITE, SPACE_GLOBAL);
    lanes_sync(b->of, lanes);
    mover_add_run(&reader, given(&c, 1), 0, TENSOR_MAP_BYTES, PIECE);
    writer.has_failed = !mover_finish(&reader);
    mover_add_run(&writer, given(&c, 0), 0, TENSOR_MAP_BYTES, PIECE);
    bool ok = mover_finish(&writer);
    lanes_sync(b->of, lanes);
    lanes_fence(b->of, lanes, ORDERS_ALL, SCOPE_DEVICE);
    staging_free(&c.stage);
    return ok;
}

static void decode_publish(builder *b) {
    decode_nothing(b);
    emit_on_bank(b, publish, NO_OPERANDS, OPERANDS(whole_address_at(b, 0), whole_address_at(b, 1)))
        ->gathers = GATHERS_ALL;
}

const opcode_row BULK_OPCODES[] = {{"cp.async.bulk", decode_copy},
                                   {"cp.reduce.async.bulk", decode_copy},
                                   {"cp.async.bulk.prefetch", decode_nothing},
                                   {"tensormap.replace.tile", decode_replace},
                                   {"tensormap.cp_fenceproxy", decode_publish},
                                   {0}};
