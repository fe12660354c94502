/* wgmma. Each warp computes its 16 rows at once, but its reads of shared memory last until the
 * wait. ptxas adds that wait where the sums are used too early, so only those reads can go wrong.
 */
#include "backends/sim/arithmetic/operations.h"
#include "backends/sim/instructions/copies.h"
#include "backends/sim/instructions/descriptor.h"
#include "backends/sim/instructions/fragments.h"
#include "backends/sim/machine/staging.h"
#include "backends/sim/machine/taint.h"

#include <string.h>

enum { PIECE = 16, TERM_BYTES = 32, WARPS = 4 };
/* Bits of `operation`, for A and, one higher, for B. */
enum { NEGATES = 1, TRANSPOSES = 4, A_IN_REGISTERS = 16 };

/* The address of 16 bytes: piece `piece` of the `line`-th run of neighbours. Such a run goes along
 * k, or in a transposed operand along m or n. */
static uint32_t piece_address(uint64_t descriptor, bool is_transposed, uint32_t line,
                              uint32_t piece) {
    static const uint32_t WIDTHS[] = {PIECE, 128, 64, 32};
    uint32_t start = (descriptor & 0x3fff) << 4, width = WIDTHS[descriptor >> 62],
             pieces = width / PIECE;
    uint32_t leading = (descriptor >> 16 & 0x3fff) << 4, stride = (descriptor >> 32 & 0x3fff) << 4;
    bool swaps = is_transposed && width == PIECE;
    uint32_t offset = line / 8 * (swaps ? leading : stride) + line % 8 * width +
                      piece / pieces * (swaps ? stride : leading) + piece % pieces * PIECE;
    return swizzled(start + offset, width, descriptor >> 49 & 7);
}

static void unstage(product *p, const bank *b, const fragment *f, bool is_transposed,
                    const staging *stage) {
    int bits = TYPES[f->type].bits, each = 32 / bits, length = is_transposed ? f->rows : f->columns;
    ptrdiff_t down = f->role == FRAGMENT_A ? p->k : 1, across = f->role == FRAGMENT_A ? 1 : p->n;
    ptrdiff_t to_line = is_transposed ? across : down, to_next = is_transposed ? down : across;
    double *numbers = f->role == FRAGMENT_A ? p->a : p->b, values[4][ROW_LANES];
    int line = 0, along = 0;
    for (size_t at = 0; at < stage->size; at += sizeof(row)) {
        row words;
        memcpy(&words, stage->bytes + at, sizeof(words));
        for (int i = 0; i < each; i++)
            b->of->machine->rows->widen(&words, i * bits, f->type, values[i]);
        for (int word = 0; word < ROW_LANES; word++) {
            for (int i = 0; i < each; i++)
                numbers[line * to_line + (along + i) * to_next] = values[i][word];
            if ((along += each) == length)
                along = 0, line++;
        }
    }
    for (int at = 0; stage->origins && at < (int)stage->size; at++)
        if (stage->origins[at])
            product_spoil_line(p, f->role,
                               is_transposed ? at * 8 / bits % length : at * 8 / bits / length,
                               stage->origins[at]);
}

static bool read_operand(product *p, bank *b, const instruction *in, const fragment *f,
                         operand descriptor) {
    bool is_transposed = in->operation & TRANSPOSES << f->role;
    uint32_t first_row =
        f->role == FRAGMENT_A ? b->of->first_thread / ROW_LANES % WARPS * (uint32_t)f->rows : 0;
    uint32_t lines = (uint32_t)(is_transposed ? f->columns : f->rows),
             pieces = (uint32_t)f->rows * TERM_BYTES / PIECE / lines;
    if (!require_defined(b, in, descriptor, UINT32_MAX, "makes an address"))
        return false;
    staging stage = staging_new((size_t)f->rows * TERM_BYTES);
    mover reader = {
        .request = {b, in, ACCESS_ASYNC_READ, SPACE_SHARED, .time = ++b->of->machine->now},
        .stage = &stage,
        .queue = QUEUE_PRODUCTS};
    for (uint32_t line = 0; line < lines; line++)
        for (uint32_t piece = 0; piece < pieces; piece++)
            mover_add(&reader,
                      piece_address(lane_value(b, descriptor, 0), is_transposed,
                                    line + (is_transposed ? 0 : first_row),
                                    piece + (is_transposed ? first_row / 8 : 0)),
                      ((size_t)line * pieces + piece) * PIECE, PIECE);
    bool ok = mover_finish(&reader);
    unstage(p, b, f, is_transposed, &stage);
    staging_free(&stage);
    return ok;
}

/* The sources are whether to add, B's descriptor, the sums, and A's registers or descriptor. */
static bool multiply(bank *b, const instruction *in, uint32_t lanes) {
    fragment sums = fragment_of(in->shape, FRAGMENT_SUMS, in->type),
             a = fragment_of(in->shape, FRAGMENT_A, in->source_type);
    fragment second = fragment_of(in->shape, FRAGMENT_B, in->other_type);
    const operand *of_a = in->sources + 2 + in->result_count;
    product p;
    product_start(&p, in->shape);
    if (!warp_is_whole(b, in, lanes) ||
        !require_defined(b, in, in->sources[0], lanes, "decides a branch") ||
        !read_operand(&p, b, in, &second, in->sources[1]))
        return false;
    if (in->operation & A_IN_REGISTERS)
        product_read(&p, b, in, &a, of_a);
    else if (!read_operand(&p, b, in, &a, *of_a))
        return false;
    if (lane_value(b, in->sources[0], 0))
        product_read(&p, b, in, &sums, in->sources + 2);
    for (int i = 0; (in->operation ^ in->operation >> 1) & NEGATES && i < p.m * p.k; i++)
        p.a[i] = -p.a[i];
    product_finish(&p, b, in, &sums);
    return true;
}

static uint8_t take_options(builder *b, bool is_in_registers) {
    uint8_t options = is_in_registers ? A_IN_REGISTERS : 0;
    size_t count = b->statement->operand_count;
    for (size_t i = 0; i < 2 && count > 5; i++)
        options |= written_integer(b, 4 + i) < 0 ? NEGATES << i : 0;
    if (count > 6 && written_integer(b, count - 1))
        options |= TRANSPOSES << FRAGMENT_B;
    return options | (count > 7 && written_integer(b, 6) ? TRANSPOSES : 0);
}

static void decode_multiply(builder *b) {
    uint16_t shape[3] = {0};
    b->is_lacking |= !take_shape(b, shape);
    fragment sums = fragment_of(shape, FRAGMENT_SUMS, take_type(b)),
             a = fragment_of(shape, FRAGMENT_A, take_type(b));
    value_type second = take_type(b);
    uint8_t options = take_options(b, written(b, 1)->form == WRITTEN_LIST);
    int bits = TYPES[a.type].bits;
    b->is_lacking |= shape[0] != 16 || shape[2] * bits != 8 * TERM_BYTES || bits < 8 || bits > 32 ||
                     TYPES[second].bits != bits || (bits != 16 && options & 3 * TRANSPOSES);
    operand_list results = {0},
                 sources = {{source_at(b, 3, TYPE_PRED), source_at(b, 2, TYPE_B64)}, 2};
    append_fragment(b, 0, &sums, true, &results);
    append_fragment(b, 0, &sums, false, &sources);
    if (options & A_IN_REGISTERS)
        append_fragment(b, 1, &a, false, &sources);
    else
        sources.items[sources.count++] = source_at(b, 1, TYPE_B64);
    instruction *in = emit_whole_warp(b, multiply, &results, &sources);
    in->type = sums.type, in->source_type = a.type, in->other_type = second;
    in->operation = options;
    in->flags = take(b, "satfinite") ? FLAG_SATURATES : 0;
    memcpy(in->shape, shape, sizeof(shape));
}

static void decode_commit(builder *b) {
    decode_nothing(b);
    emit_commit(b, QUEUE_PRODUCTS)->gathers = GATHERS_ALL;
}

/* A product ends for the four warps together, so one thread may then speak for all. */
static void decode_wait(builder *b) {
    decode_nothing(b);
    emit_wait(b, QUEUE_PRODUCTS, written_integer(b, 0))->gathers = GATHERS_ALL;
    operand warp = source_of(b, &(ptx_operand){.name = "%warpid"}, TYPE_U32);
    operand number = COMPUTED(b, 32, OPERANDS(warp, constant(b, WARPS, 32)), "div_u32");
    number = COMPUTED(b, 32, OPERANDS(number, constant(b, NAMED_BARRIERS, 32)), "add_32");
    emit(b, RUN_BARRIER, NO_OPERANDS,
         OPERANDS(number, constant(b, (uint64_t)WARPS * ROW_LANES, 32)))
        ->flags = ORDERS_ALL;
}

const opcode_row WARPGROUP_OPCODES[] = {{"wgmma.mma_async", decode_multiply},
                                        {"wgmma.fence", decode_nothing},
                                        {"wgmma.commit_group", decode_commit},
                                        {"wgmma.wait_group", decode_wait},
                                        {0}};
