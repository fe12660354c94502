/* Fragments to and from memory. The lanes do that as one, so it also orders their accesses. */
#include "backends/sim/instructions/fragments.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/memory.h"
#include "backends/sim/machine/taint.h"

#include <string.h>

enum { TRANSPOSES = 1, STORES = 2 };
enum { STEPS_OF_A_REGISTER = 4 };

/* Some bits of one lane's word. */
typedef struct {
    size_t word;
    int lane, shift;
} piece;

static inline void copy_piece(payload *out, piece to, const payload *in, piece from,
                              uint32_t mask) {
    out->words[to.word].lane[to.lane] |= (in->words[from.word].lane[from.lane] >> from.shift & mask)
                                         << to.shift;
    taint found = payload_taint(in, from.word, (uint64_t)from.lane);
    uint32_t bits = (found.bits >> from.shift & mask) << to.shift;
    if (bits)
        payload_set_taint(
            out, to.word, (uint64_t)to.lane,
            (taint){payload_taint(out, to.word, (uint64_t)to.lane).bits | bits, found.from});
}

static void payload_clear(payload *data, size_t words) {
    memset(data->words, 0, words * sizeof(row));
    data->tainted = 0;
}

/* ldmatrix and stmatrix: in memory, lane 8i + r has row r of matrix i; in registers, word i has it.
 */

static void rearrange(const instruction *in, size_t count, payload *out, const payload *from) {
    int halves = in->flags & TRANSPOSES ? 2 : 1;
    payload_clear(out, 4);
    if (!from->tainted && !in->flags) {
        for (size_t matrix = 0; matrix < count; matrix++)
            for (size_t lane = 0; lane < ROW_LANES; lane++)
                out->words[matrix].lane[lane] = from->words[lane % 4].lane[8 * matrix + lane / 4];
        return;
    }
    for (int matrix = 0; matrix < (int)count; matrix++) {
        for (int lane = 0; lane < ROW_LANES; lane++) {
            for (int half = 0; half < halves; half++) {
                piece held = {(size_t)matrix, lane, 16 * half},
                      stored = {(size_t)lane % 4, 8 * matrix + lane / 4, 0};
                if (halves == 2)
                    stored = (piece){(size_t)lane / 8, 8 * matrix + lane % 4 * 2 + half,
                                     lane / 4 % 2 * 16};
                copy_piece(out, in->flags & STORES ? stored : held, from,
                           in->flags & STORES ? held : stored, halves == 2 ? 0xffff : UINT32_MAX);
            }
        }
    }
}

static bool move_rows(bank *b, const instruction *in, uint32_t lanes) {
    size_t count = in->flags & STORES ? in->source_count - 1U : in->result_count;
    memory_request request;
    payload in_memory, in_registers;
    b->of->machine->steps += count * STEPS_OF_A_REGISTER;
    lanes_sync(b->of, lanes);
    if (!warp_is_whole(b, in, lanes) ||
        !request_of(b, in, UINT32_MAX >> (32 - 8 * count),
                    in->flags & STORES ? ACCESS_WRITE : ACCESS_READ, &request))
        return false;
    if (in->flags & STORES) {
        payload_take(&in_registers, b, in, in->sources + 1, count, lanes);
        rearrange(in, count, &in_memory, &in_registers);
    }
    if (!(in->flags & STORES ? memory_write(&request, &in_memory)
                             : memory_read(&request, &in_memory)))
        return false;
    if (in->result_count) {
        rearrange(in, count, &in_registers, &in_memory);
        payload_give(&in_registers, b, in->results, count, lanes);
    }
    lanes_sync(b->of, lanes);
    return true;
}

static void decode_rows(builder *b) {
    bool stores = is_opcode(b, "stmatrix");
    int size = take_one_of(b, WORDS("x1", "x2", "x4"));
    address_operand address = address_at(b, !stores);
    operand_list results = {0}, sources = {{address.base}, 1};
    b->is_lacking |= size < 0 || !take(b, "m8n8") || take_type(b) != TYPE_B16;
    append_fragment(b, stores, &(fragment){FRAGMENT_A, TYPE_B16, 8, 8 << MAX(size, 0)}, !stores,
                    stores ? &sources : &results);
    instruction *in = emit_whole_warp(b, move_rows, &results, &sources);
    in->flags = (take(b, "trans") ? TRANSPOSES : 0) | (stores ? STORES : 0);
    in->space = take_space(b);
    in->type = TYPE_B16;
    in->bytes = 16;
    in->offset = address.offset;
}

static bool transpose(bank *b, const instruction *in, uint32_t lanes) {
    payload before, after;
    payload_take(&before, b, in, in->sources, 1, lanes);
    payload_clear(&after, 1);
    for (int lane = 0; lane < ROW_LANES; lane++)
        for (int half = 0; half < 2; half++)
            copy_piece(&after, (piece){0, lane, 16 * half}, &before,
                       (piece){0, (lane % 4 * 2 + half) * 4 + lane / 8, lane / 4 % 2 * 16}, 0xffff);
    payload_give(&after, b, in->results, 1, lanes);
    return warp_is_whole(b, in, lanes);
}

static void decode_transpose(builder *b) {
    b->is_lacking |= !take(b, "m8n8") || !take(b, "trans") || take_type(b) != TYPE_B16;
    emit_whole_warp(b, transpose, &(operand_list){{result_at(b, 0, TYPE_B32)}, 1},
                    &(operand_list){{source_at(b, 1, TYPE_B32)}, 1});
}

/* wmma.load and wmma.store. Their sources are the address, the stride, and what is stored. */

static bool check_matrix_place(bank *b, const instruction *in, uint32_t lanes) {
    enum { ALIGN = 16 };
    uint64_t address = lane_value(b, in->sources[0], 0) + (uint64_t)in->offset,
             stride = lane_value(b, in->sources[1], 0);
    if (!warp_is_whole(b, in, lanes) ||
        !require_defined(b, in, in->sources[0], lanes, "makes an address") ||
        !require_defined(b, in, in->sources[1], lanes, "makes an address"))
        return false;
    FOR_EACH_SET (lane, lanes)
        if (lane_value(b, in->sources[0], lane) + (uint64_t)in->offset != address ||
            lane_value(b, in->sources[1], lane) != stride)
            return machine_fault(b->of->machine, HAZARD_SUBGROUP, in,
                                 "%s gives a matrix another address or stride than lane 0 does",
                                 lane_phrase(b, lane).text);
    return (address | stride * (uint64_t)TYPES[in->type].bits / 8) % ALIGN == 0 ||
           machine_fault(b->of->machine, HAZARD_MISALIGNED, in,
                         "%s gives a matrix an address or a stride that is no multiple of 16 bytes",
                         lane_phrase(b, 0).text);
}

/* For the elements from `element` on that lie side by side, in one register of each lane. */
static bool move_elements(bank *b, const instruction *in, const fragment *f, int element, int shift,
                          payload *held) {
    int bits = TYPES[in->type].bits, moved = in->flags & TRANSPOSES ? bits : MAX(bits, 32);
    uint64_t base = lane_value(b, in->sources[0], 0), stride = lane_value(b, in->sources[1], 0);
    row low, high;
    for (int lane = 0; lane < ROW_LANES; lane++) {
        int down = 0, across = 0;
        fragment_locate(f, element, lane, in->flags & TRANSPOSES ? &across : &down,
                        in->flags & TRANSPOSES ? &down : &across);
        uint64_t address = base + ((uint64_t)down * stride + (uint64_t)across) * (uint64_t)bits / 8;
        low.lane[lane] = (uint32_t)address, high.lane[lane] = (uint32_t)(address >> 32);
    }
    memory_request request = {b,
                              in,
                              in->flags & STORES ? ACCESS_WRITE : ACCESS_READ,
                              in->space,
                              &low,
                              in->space == SPACE_SHARED ? NULL : &high,
                              in->offset,
                              UINT32_MAX,
                              (uint32_t)moved / 8,
                              (uint32_t)moved / 8,
                              .actor = EACH_LANE};
    payload data;
    payload_clear(&data, 2);
    if (!(in->flags & STORES) && !memory_read(&request, &data))
        return false;
    for (size_t word = 0; word < (size_t)CEIL_DIV(moved, 32); word++) {
        for (int lane = 0; lane < ROW_LANES; lane++) {
            piece own = {word, lane, shift}, stored = {word, lane, 0};
            uint32_t mask = moved < 32 ? (1U << moved) - 1 : UINT32_MAX;
            if (in->flags & STORES)
                copy_piece(&data, stored, held, own, mask);
            else
                copy_piece(held, own, &data, stored, mask);
        }
    }
    return !(in->flags & STORES) || memory_write(&request, &data);
}

/* wmma gives some fragments more registers than they need, which repeat the others. */
static bool move_matrix(bank *b, const instruction *in, uint32_t lanes) {
    fragment f = fragment_of(in->shape, in->operation, in->type);
    int bits = TYPES[in->type].bits, each = MAX(32 / bits, 1), count = fragment_registers(&f);
    if (!check_matrix_place(b, in, lanes))
        return false;
    b->of->machine->steps += (uint64_t)count * 2 * STEPS_OF_A_REGISTER;
    lanes_sync(b->of, lanes);
    for (int number = 0; number < count; number++) {
        payload held;
        payload_clear(&held, 2);
        if (in->flags & STORES)
            payload_take(&held, b, in, in->sources + 2 + number, 1, lanes);
        for (int i = 0; i < (in->flags & TRANSPOSES ? each : 1); i++)
            if (!move_elements(b, in, &f, number * each + i, i * bits, &held))
                return false;
        for (int copy = number; copy < in->result_count; copy += count)
            payload_give(&held, b, in->results + copy, 1, lanes);
    }
    lanes_sync(b->of, lanes);
    return true;
}

static void decode_matrix(builder *b) {
    bool stores = is_opcode(b, "wmma.store"),
         is_by_column = take_one_of(b, WORDS("row", "col")) == 1;
    int letter = take_one_of(b, WORDS("a", "b", "c", "d"));
    uint16_t shape[3] = {0};
    b->is_lacking |= letter < 0 || !take_shape(b, shape);
    fragment f =
        fragment_of(shape, (fragment_role)MIN(MAX(letter, 0), FRAGMENT_SUMS), take_type(b));
    bool transposes = is_by_column != (f.role == FRAGMENT_B);
    address_operand address = address_at(b, !stores);
    operand stride = b->statement->operand_count > 2
                         ? source_at(b, 2, TYPE_U32)
                         : constant(b, (uint64_t)(transposes ? f.rows : f.columns), 32);
    operand_list results = {0}, sources = {{address.base, stride}, 2};
    append_fragment(b, stores, &f, !stores, stores ? &sources : &results);
    while (!stores && !b->is_lacking && results.count < MIN(written_count(written(b, 0)), 8)) {
        results.items[results.count] =
            result_of(b, written_item(b, written(b, 0), results.count), TYPE_B32);
        b->is_lacking |= results.items[results.count++].bits != results.items[0].bits;
    }
    b->is_lacking |= transposes && TYPES[f.type].bits < 8;
    instruction *in = emit_whole_warp(b, move_matrix, &results, &sources);
    in->flags = (transposes ? TRANSPOSES : 0) | (stores ? STORES : 0);
    in->space = take_space(b);
    in->type = f.type;
    in->operation = f.role;
    in->offset = address.offset;
    memcpy(in->shape, shape, sizeof(shape));
}

const opcode_row MATRIX_MOVE_OPCODES[] = {
    {"ldmatrix", decode_rows},    {"stmatrix", decode_rows},     {"movmatrix", decode_transpose},
    {"wmma.load", decode_matrix}, {"wmma.store", decode_matrix}, {0}};
