/* A product of the blocks of scaled_blocks.inc and a vector. A step is 16 bytes of codes, whose low
 * nibbles go with the 16 `early` values of x, and whose high ones with the `late`. */
#include "four_totals.inc"
#include "scaled_blocks.inc"

#define SIXTEEN(at) square_of(load4(x, at), load4(x, (at) + 4), load4(x, (at) + 8), load4(x, (at) + 12))
#define EACH_WORD(F, p) square_of(F(p.x), F(p.y), F(p.z), F(p.w))
#define START(i) ((min(8 * job + i, m - 1) * (k / VALUES) + step / (VALUES / 32)) * BYTES)

/* The 16 bytes from any byte on, out of the two aligned pieces that hold them. */
uint funnel(uint low, uint high, int bits) { return bits == 0 ? low : low >> bits | high << (32 - bits); }
piece realigned(piece low, piece high, int at) {
    bool skips_two = (at & 8) != 0, skips_one = (at & 4) != 0;
    uint a = skips_two ? low.z : low.x, b = skips_two ? low.w : low.y, c = skips_two ? high.x : low.z;
    uint d = skips_two ? high.y : low.w, e = skips_two ? high.z : high.x, f = skips_two ? high.w : high.y;
    a = skips_one ? b : a, b = skips_one ? c : b, c = skips_one ? d : c;
    d = skips_one ? e : d, e = skips_one ? f : e;
    piece p;
    p.x = funnel(a, b, 8 * (at & 3));
    p.y = funnel(b, c, 8 * (at & 3));
    p.z = funnel(c, d, 8 * (at & 3));
    p.w = funnel(d, e, 8 * (at & 3));
    return p;
}
#define BYTES_FROM(at) realigned(load_words(a, (at) & ~15), load_words(a, ((at) + 15) & ~15), at)

#if defined(Q4_K)
#define LOW(word) byte_fields(word, 15u, 0, 0.0f)
#define HIGH(word) byte_fields(word, 15u, 4, 0.0f)
float both_bytes(uint pair, float first, float second) {
    return field_at(pair, 63u, 0, 0.0f) * first + field_at(pair, 63u, 8, 0.0f) * second;
}
float term_of(piece head, piece codes, int pair, square early, square late) {
    float rise = both_bytes(six_bit_pair(head.y, head.w, pair), dot_of(EACH_WORD(LOW, codes), early),
                            dot_of(EACH_WORD(HIGH, codes), late));
    float fall = both_bytes(six_bit_pair(head.z, head.w >> 4, pair), sum_lanes(sum_rows(early)),
                            sum_lanes(sum_rows(late)));
    return f16_from_bits(head.x) * rise - f16_from_bits(head.x >> 16) * fall;
}
#define START_STEP \
    int first = step / 2 * 64 + (step & 1) * 16; \
    square early = SIXTEEN(first), late = SIXTEEN(first + 32);
#define TERM(i) \
    term_of(load_words(a, START(i)), load_words(a, START(i) + 16 + 16 * (step & 7)), (step & 7) / 2, \
            early, late)

#elif defined(Q6_K)
#define CODE_QUAD(word) byte_fields(six_bit_codes(low.word >> low_place, high.word >> high_place), 63u, 0, 32.0f)
square codes_of(piece low, piece high, int low_place, int high_place) {
    return square_of(CODE_QUAD(x), CODE_QUAD(y), CODE_QUAD(z), CODE_QUAD(w));
}
float term_of(piece low, piece high, int place, uint early_scale, uint late_scale, square early, square late) {
    return signed_byte(early_scale) * dot_of(codes_of(low, high, 0, place), early) +
           signed_byte(late_scale) * dot_of(codes_of(low, high, 4, place + 4), late);
}
#define START_STEP \
    int side = (step >> 2) & 1, quarter = step & 3, first = step / 4 * 128 + 16 * quarter; \
    int high_at = 128 + 32 * side + 16 * (step & 1), scale_at = 192 + 8 * side + quarter; \
    square early = SIXTEEN(first), late = SIXTEEN(first + 64);
#define TERM(i) \
    (HALF(a, START(i) + 208) * \
     term_of(BYTES_FROM(START(i) + 16 * (step & 7)), BYTES_FROM(START(i) + high_at), quarter & 2, \
             BYTE(a, START(i) + scale_at), BYTE(a, START(i) + scale_at + 4), early, late))

#else
#define HIGH(word) e2m1_bytes(word >> 4)
float term_of(piece codes, square early, square late) {
    return E2M1_FACTOR * (dot_of(EACH_WORD(e2m1_bytes, codes), early) + dot_of(EACH_WORD(HIGH, codes), late));
}
#define START_STEP square early = SIXTEEN(32 * step), late = SIXTEEN(32 * step + 16);
#define TERM(i) (e8m0_from_bits(BYTE(a, START(i))) * term_of(BYTES_FROM(START(i) + 1), early, late))
#endif

#define JOBS cdiv(m, 8)
#define STEPS (k / 32)
#define START_JOB
#define EMIT(i, total) \
    if (8 * job + i < m) \
        store(y, 8 * job + i, total);

kernel void matvec(in u8 a[], in float x[], out float y[], int m, int k) {
#include "eight_dots.inc"
}
