/* The body of a kernel in which `lanes` neighbouring threads, a power of two, sum each row. The
 * kernel defines:
 *   ROWS, STEPS       how many rows there are, and how many terms each has
 *   TERM(row, step)   one term
 *   EMIT(row, total)  stores a row's sum */
shared real partial[2 * WG];
int thread = local_id(0), lane = thread % lanes, slot = thread / lanes, rows_at_once = WG / lanes;
for (int block = group_id(0); block < cdiv(ROWS, rows_at_once); block += group_count(0)) {
    int row = block * rows_at_once + slot;
    real total = 0.0f;
    if (row < ROWS)
        for (int term = lane; term < STEPS; term += lanes)
            total += TERM(row, term);
    partial[thread + slot] = total; /* one gap a row spreads the rows over the banks */
    barrier();
    row = block * rows_at_once + thread;
    if (thread < rows_at_once && row < ROWS) {
        total = 0.0f;
        for (int i = 0; i < lanes; i++)
            total += partial[thread * (lanes + 1) + i];
        EMIT(row, total);
    }
    barrier();
}
