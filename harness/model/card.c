#include "harness/model/card.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SCHEDULERS = 4, SHARED_STEP = 128 };

/* clang-format off */
const card CARDS[] = {
    {"h100",      "sm_90a",  132, 32, 64, 32,  512,  8, 228, 1024, 13,   64},
    {"h200",      "sm_90a",  132, 32, 64, 32,  512,  8, 228, 1024, 18,   64},
    {"b200",      "sm_100a", 148, 32, 64, 32,  512,  8, 228, 1024, 27,   64},
    {"a100",      "sm_80",   108, 32, 64, 32,  512,  8, 164, 1024, 13,   32},
    {"v100",      "sm_70",    80, 32, 64, 32,  512,  8,  96,    0,  7,   32},
    {"t4",        "sm_75",    40, 32, 32, 16,  512,  8,  64,    0,  5,    2},
    {"rtx3090",   "sm_86",    82, 32, 48, 16,  512,  8, 100, 1024,  7,    2},
    {"rtx4090",   "sm_89",   128, 32, 48, 24,  512,  8, 100, 1024,  3,    2},
    {"l4",        "sm_89",    58, 32, 48, 24,  512,  8, 100, 1024,  2.5,  2},
    {"rtx5090",   "sm_120",  170, 32, 48, 24,  512,  8, 100, 1024,  4.4,  2},
    {"mi300x",    "gfx942",  304, 64, 32, 32,  512,  8,  64,    0,  8,   64},
    {"mi210",     "gfx90a",  104, 64, 32, 32,  512,  8,  64,    0,  9,   64},
    {"rx7900xtx", "gfx1100",  48, 32, 64, 32, 1536, 24, 128,    0,  8,    4},
    {0},
};
/* clang-format on */

/* sm_90 is sm_90a too. */
static bool has_arch(const card *c, const char *arch) {
    return string_equal(c->arch, arch) ||
           (string_starts_with(arch, "sm_") && string_starts_with(c->arch, arch) &&
            string_equal(c->arch + strlen(arch), "a"));
}

const card *card_find(const char *name, tl_error *err) {
    for (const card *c = CARDS; c->name; c++)
        if (!strcasecmp(c->name, name) || has_arch(c, name))
            return c;
    text known = {0};
    for (const card *c = CARDS; c->name; c++)
        text_printf(&known, "%s%s (%s)", c == CARDS ? "" : ", ", c->name, c->arch);
    error_set(err, "unknown card '%s'; explain knows %s", name, text_string(&known));
    text_free(&known);
    return NULL;
}

occupancy card_occupancy(const card *c, int64_t threads, int64_t registers, int64_t shared_bytes) {
    int64_t subgroups = CEIL_DIV(MAX(threads, 1), c->lanes);
    const int64_t most[LIMIT_COUNT] = {
        [LIMITED_BY_THREADS] = c->most_subgroups / subgroups,
        [LIMITED_BY_GROUPS] = c->most_groups,
        [LIMITED_BY_REGISTERS] =
            registers > 0
                ? c->registers / ROUND_UP(registers, c->register_step) * SCHEDULERS / subgroups
                : INT64_MAX,
        [LIMITED_BY_SHARED] = (c->shared_kib << 10) /
                              MAX(ROUND_UP(shared_bytes + c->reserved_bytes, SHARED_STEP), 1)};
    occupancy_limit limit = 0;
    for (occupancy_limit other = 1; other < LIMIT_COUNT; other++)
        limit = most[other] < most[limit] ? other : limit;
    return (occupancy){most[limit], most[limit] * subgroups, limit};
}
