#include "harness/model/sweep.h"

#include "harness/model/expr.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t first, last, step;
    bool multiplies;
} range;

static bool add_value(arena *pool, const char *value, string_list *values, tl_error *err) {
    if (values->count >= MOST_SWEEP_POINTS)
        return error_set(err, "more than the limit of %d values", MOST_SWEEP_POINTS);
    ARENA_PUSH(pool, values, value);
    return true;
}

static bool read_whole(const char *written, const char *what, int64_t *out, tl_error *err) {
    number n;
    tl_error ignored; /* ours says which part is meant */
    if (!*written)
        return error_set(err, "the range has no %s; write it as 1024..16384 or 1024..4096:+512",
                         what);
    return (*written != '.' && expr_constant(written, &n, &ignored) && number_to_integer(n, out)) ||
           error_set(err, "the %s of a range must be a whole number, not '%s'", what, written);
}

static bool read_range(arena *pool, const char *written, range *out, tl_error *err) {
    const char *dots = strstr(written, ".."), *end = dots + 2, *colon = strchrnul(end, ':');
    const char *step = *colon ? string_trim(pool, colon + 1, strlen(colon + 1)) : "x2";
    out->multiplies = *step == 'x' || *step == '*';
    if (!read_whole(string_trim(pool, written, (size_t)(dots - written)), "start", &out->first,
                    err) ||
        !read_whole(string_trim(pool, end, (size_t)(colon - end)), "end", &out->last, err) ||
        !read_whole(step + (out->multiplies || *step == '+'), "step", &out->step, err))
        return false;
    if (out->first > out->last)
        return error_set(err, "the range ends before it starts; put the smaller number first");
    if (out->step < 1 + out->multiplies)
        return error_set(err, "the step must add at least 1, or multiply by at least 2");
    return !out->multiplies || out->first > 0 ||
           error_set(err, "a range that multiplies must start above 0; to count, end it with :+1");
}

static bool add_range(arena *pool, const char *written, string_list *values, tl_error *err) {
    range r = {0};
    if (!read_range(pool, written, &r, err))
        return false;
    for (int64_t at = r.first; at <= r.last;) {
        if (!add_value(pool, arena_format(pool, "%lld", (long long)at), values, err))
            return false;
        if (r.multiplies ? __builtin_mul_overflow(at, r.step, &at)
                         : __builtin_add_overflow(at, r.step, &at))
            break;
    }
    return true;
}

static bool add_item(arena *pool, const char *item, string_list *values, tl_error *err) {
    if (strpbrk(item, "[]"))
        return error_set(err, "a list is one pair of brackets, as in [1024,4096]");
    return strstr(item, "..") ? add_range(pool, item, values, err)
                              : add_value(pool, item, values, err);
}

bool sweep_values(arena *pool, const char *written, string_list *values, tl_error *err) {
    const char *list = string_trim(pool, written, strlen(written));
    if (*list == '[' && !strchr(list, ']'))
        return error_set(err, "the list lacks its closing ]");
    if (*list != '[' || !string_ends_with(list, "]"))
        return add_item(pool, list, values, err);
    string_list items = {0};
    string_split(pool, arena_copy(pool, list + 1, strlen(list) - 2), ',', &items);
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = *items.items[i] ? add_item(pool, items.items[i], values, err)
                             : error_set(err, items.count > 1 ? "the list has an empty item"
                                                              : "the list is empty");
    free(items.items);
    return ok;
}
