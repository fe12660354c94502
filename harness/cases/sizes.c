#include "harness/cases/sizes.h"

enum { LEAST_TOP = 64, DENSE_UP_TO = 260, DENSE_PER_OCTAVE = 8 };

static void add(integer_list *list, int64_t value) {
    bool known = value < 1;
    for (size_t i = 0; i < list->count; i++)
        known |= list->items[i] == value;
    if (!known)
        ARRAY_PUSH(list, value);
}

static void add_around(integer_list *list, int64_t value) {
    for (int64_t step = -1; step <= 1; step++)
        add(list, value + step);
}

static int64_t next_prime(int64_t value) {
    for (int64_t divisor = 2; divisor * divisor <= value; divisor++)
        if (value % divisor == 0)
            value++, divisor = 1;
    return value;
}

/* A prime; twice an odd number, which defeats vectors of four; and a multiple of 8 or 32, which
 * takes a vector path and then leaves a partial tile. */
static void add_octave(integer_list *list, int64_t low, pcg *random) {
    int64_t vector = low >= 128 ? 32 : low >= 32 ? 8 : 4;
    add(list, next_prime(low + 2 + (int64_t)pcg_below(random, (uint64_t)(low * 3 / 4))));
    add(list, (low + (int64_t)pcg_below(random, (uint64_t)low)) / 4 * 4 + 2);
    add(list, ((low + (int64_t)pcg_below(random, (uint64_t)low)) / vector | 1) * vector);
}

int64_t size_top(const param_spec *param) {
    int64_t top = param->model_sizes.count ? 1 : LEAST_TOP;
    for (size_t i = 0; i < param->model_sizes.count; i++)
        top = MAX(top, param->model_sizes.items[i]);
    return MAX(top, 8);
}

int64_t size_reach(const param_spec *param) {
    return MAX(8 * size_top(param), 1024);
}

void sizes_to_sweep(const op_spec *op, int param, const landmark_list *landmarks, bool dense,
                    pcg *random, integer_list *out) {
    const param_spec *spec = &op->params[param];
    int64_t top = size_top(spec);
    for (int64_t value = 1; value <= (dense ? MIN(DENSE_UP_TO, 4 * top) : 7); value++)
        add(out, value);
    for (int64_t power = 8; power <= top; power *= 2) {
        add_around(out, power);
        for (int i = 0; power < top && i < (dense ? DENSE_PER_OCTAVE : 1); i++)
            add_octave(out, power, random);
    }
    for (size_t i = 0; i < landmarks->count; i++) {
        int64_t value = landmarks->items[i].value;
        if (landmarks->items[i].param == param) { /* odd and even on either side */
            add_around(out, value - 1);
            add_around(out, value + 1);
        } else if (landmarks->items[i].param < 0 && value <= size_reach(spec)) {
            add_around(out, value);
            add(out, 2 * value + 1);
            add(out, 3 * value);
        }
    }
    for (size_t i = 0; i < spec->model_sizes.count; i++)
        add(out, spec->model_sizes.items[i]);
}

void sizes_per_path(const op_spec *op, int param, const landmark_list *landmarks, pcg *random,
                    integer_list *out) {
    for (int64_t low = 16; low < size_top(&op->params[param]); low *= op->terms ? 2 : 8)
        add(out, (low + (int64_t)pcg_below(random, (uint64_t)low / 2)) | 1);
    for (size_t i = 0; i < landmarks->count; i++)
        if (landmarks->items[i].param == param)
            add_around(out, landmarks->items[i].value);
}

int64_t size_draw(pcg *random, int64_t top) {
    int octaves = 64 - __builtin_clzll((uint64_t)top);
    int64_t low = (int64_t)1 << pcg_below(random, (uint64_t)octaves);
    int64_t value = low + (int64_t)pcg_below(random, (uint64_t)low);
    return MIN(value, top);
}
