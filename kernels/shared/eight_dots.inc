/* The body of a kernel in which a group makes eight dot products of narrow weights with one vector,
 * which is wider than they are and so worth sharing. The kernel includes four_totals.inc, and defines:
 *   JOBS, STEPS       how many such eights there are, and the steps of each product
 *   START_JOB         statements, which know `job`
 *   START_STEP        statements that load the vector's part for `step`
 *   TERM(i)           what that step adds to product i
 *   EMIT(i, total)    a statement that stores product i, if it exists */
shared real4 partial[WG + 16];
for (int job = group_id(0); job < JOBS; job += group_count(0)) {
    START_JOB
    float4 first_sums = splat(0.0f), last_sums = splat(0.0f);
    for (int step = local_id(0); step < STEPS; step += WG) {
        START_STEP
        first_sums += float4(TERM(0), TERM(1), TERM(2), TERM(3));
        last_sums += float4(TERM(4), TERM(5), TERM(6), TERM(7));
    }
    for (int side = 0; side < 2; side++) {
        float4 sums = side == 0 ? first_sums : last_sums;
        TOTAL_FOUR(sums, total)
        if (local_id(0) < 4) {
            EMIT((4 * side + local_id(0)), total)
        }
    }
}
