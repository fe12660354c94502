#include "harness/worker/strided_buffer.h"

#include <stdlib.h>
#include <string.h>

static void *repeat_word(uint32_t word, size_t bytes) {
    uint32_t *words = xmalloc(ROUND_UP(bytes, sizeof(word)));
    for (size_t i = 0; i < CEIL_DIV(bytes, sizeof(word)); i++)
        words[i] = word;
    return words;
}

void *strided_buffer_image(const job_buffer *spec, const void *packed, uint32_t gap_word) {
    void *image = repeat_word(gap_word, spec->bytes);
    strided_scatter(&spec->layout, packed, image);
    return image;
}

bool strided_buffer_write(device *dev, const guarded_buffer *g, const void *packed, buffer_range to,
                          tl_error *err) {
    void *image = strided_buffer_image(g->spec, packed, g->words[ZONE_GAPS]);
    bool ok = dev->api->write(dev, to, image, err);
    free(image);
    return ok;
}

bool strided_buffer_write_blank(device *dev, const guarded_buffer *g, buffer_range to,
                                tl_error *err) {
    const job_buffer *spec = g->spec;
    void *packed = repeat_word(g->words[ZONE_INSIDE], spec->packed_bytes);
    int64_t count = dtype_count(spec->dtype, spec->packed_bytes);
    for (int64_t i = 0; spec->filled && i < count; i++)
        dtype_store(spec->dtype, packed, i, 1, &spec->fill);
    bool ok = strided_buffer_write(dev, g, packed, to, err);
    free(packed);
    return ok;
}

static void note_damage(const job_buffer *spec, const char *found, const char *intact,
                        damage *zones) {
    size_t size = spec->layout.size;
    int64_t in_a_place = dtype_count(spec->dtype, size);
    for (size_t place = 0; place < spec->bytes / size; place++) {
        if (memcmp(found + place * size, intact + place * size, size) == 0)
            continue;
        int64_t index = strided_index_at(&spec->layout, (int64_t)place);
        damage *d = &zones[index < 0 ? ZONE_GAPS : ZONE_INSIDE];
        d->last = (index < 0 ? (int64_t)place : index) * in_a_place;
        d->first = d->count++ ? d->first : d->last;
    }
}

bool strided_buffer_inspect(device *dev, const guarded_buffer *g, size_t copy,
                            const void *unchanged, void *output, damage *zones, tl_error *err) {
    const job_buffer *spec = g->spec;
    char *found = xmalloc(spec->bytes);
    bool ok = guarded_inspect(dev, g, copy, NULL, found, zones, err);
    if (ok) {
        if (output)
            strided_gather(&spec->layout, found, output);
        char *intact = strided_buffer_image(spec, output ? output : unchanged, g->words[ZONE_GAPS]);
        if (memcmp(found, intact, spec->bytes) != 0)
            note_damage(spec, found, intact, zones);
        free(intact);
    }
    free(found);
    return ok;
}
