/* Last passes that add up partial sums. */

/* In blocks, because one long serial sum stops seeing its terms. */
kernel void serial_total(in real partial[], out T y[], int count) {
    real total = 0.0f;
    for (int first = 0; first < count; first += 256) {
        real block = 0.0f;
        for (int i = first; i < min(first + 256, count); i++)
            block += load(partial, i);
        total += block;
    }
    store(y, 0, total);
}

kernel void group_total(in real partial[], out T y[], int count) {
    real total = 0.0f;
    for (int i = local_id(0); i < count; i += local_size(0))
        total += load(partial, i);
    total = group_sum(total);
    if (local_id(0) == 0)
        store(y, 0, total);
}
