#include "harness/engine/verdict_cache.h"

#include "base/cache.h"
#include "base/file.h"

enum { LARGEST_BINARY = 1 << 28 };
static const char SECTION[] = "verdicts";
static digest build_digest; /* zeros if the binary cannot be read */

static void digest_binary(void) {
    text binary = {0};
    tl_error unreadable;
    if (file_read("/proc/self/exe", LARGEST_BINARY, &binary, &unreadable))
        digest_add(&build_digest, binary.data, binary.length);
    text_free(&binary);
}

static bool key_of(const input_set *inputs, const precision *declared, digest outputs,
                   digest *key) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const op_origin *own = inputs->c.op->own;
    if (!workload_is_costly(&inputs->c) || (own && !own->cacheable))
        return false;
    pthread_once(&once, digest_binary);
    const digest parts[] = {build_digest, case_digest(&inputs->c), inputs->hash, outputs,
                            own ? own->binary : (digest){0}};
    *key = (digest){0};
    digest_add(key, parts, sizeof(parts));
    digest_add_string(key, declared ? declared->name : NULL);
    return !digest_equal(build_digest, (digest){0});
}

bool verdict_cache_get(const input_set *inputs, const precision *declared, digest outputs,
                       comparison *found) {
    digest key;
    return key_of(inputs, declared, outputs, &key) &&
           cache_get_value(SECTION, key, found, sizeof(*found));
}

void verdict_cache_put(const input_set *inputs, const precision *declared, digest outputs,
                       const comparison *found) {
    digest key;
    if (key_of(inputs, declared, outputs, &key))
        cache_put(SECTION, key, found, sizeof(*found));
    if (key_of(inputs, NULL, (digest){0}, &key))
        cache_put(SECTION, key, "", 0);
}

bool verdict_cache_knows(const input_set *inputs) {
    digest key;
    text entry = {0};
    bool hit = key_of(inputs, NULL, (digest){0}, &key) && cache_get(SECTION, key, &entry);
    text_free(&entry);
    return hit;
}
