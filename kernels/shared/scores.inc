/* Which keys a query sees, and what the options of the attention ops do to its scores. */
#pragma once

#define PAGED_SLOT(seq, key) \
    (load(table, (seq) * max_pages + (key) / page_size) * page_size + (key) % page_size)

float capped(float score, float softcap) {
    return softcap > 0.0f ? softcap * tanh(score / softcap) : score;
}

/* Of a query whose keys stop before `end`. */
int first_key(int end, int window) {
    return window > 0 ? max(end - window, 0) : 0;
}

/* `total` is the sum of exp(score - top), and 0 without any score. */
float log_sum_exp(float top, float total, int base2) {
    return total == 0.0f ? -INFINITY : (top + log(total)) * (base2 != 0 ? 1.44269504f : 1.0f);
}
