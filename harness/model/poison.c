#include "harness/model/poison.h"

#include <string.h>

enum { TAG_BITS = 6 };

/* An integer's plain value is 3. Its guards are f16's, for quantised blocks hold f16 scales. */
static dtype_poison poison_of(dtype type) {
    const dtype_info *row = &DTYPES[type];
    if (row->poison.inside.nan)
        return row->poison;
    dtype_poison words = DTYPES[DTYPE_F16].poison;
    words.inside = (poison_words){.nan = 0x7DA57DA5, .huge = 0x5A5A5A5A};
    for (int shift = 0; shift < 32; shift += row->bits)
        words.inside.plain |= 3U << shift;
    return words;
}

uint32_t poison_inside(dtype type, poison_style style) {
    poison_words words = poison_of(type).inside;
    switch (style) {
    case POISON_NAN: return words.nan;
    case POISON_FINITE: return words.huge;
    case POISON_PLAIN: return words.plain;
    default: return 0;
    }
}

bool poison_is_at(dtype type, poison_style style, const void *data, int64_t index) {
    const uint32_t word = poison_inside(type, style), words[] = {word, word};
    return dtype_get_bits(type, data, index) ==
           dtype_get_bits(type, words, index % dtype_count(type, sizeof(words)));
}

/* Puts the tag's bits in the places of the mask's, over again if the mask has more. */
static uint32_t spread(uint32_t tag, uint32_t mask) {
    uint32_t word = 0;
    for (int i = 0; mask; i++, mask &= mask - 1)
        word |= tag >> i % TAG_BITS & 1 ? mask & -mask : 0;
    return word;
}

uint32_t poison_word(const job_buffer *buffer, int index, buffer_zone zone, poison_style style) {
    if (zone == ZONE_INSIDE || style == POISON_NONE)
        return poison_inside(buffer->dtype, style);
    dtype_poison words = poison_of(buffer->dtype);
    /* Finite guards are huge round inputs, to win any max(), and near 1 round what is written, so
     * that adding to them shows. */
    uint32_t word = style == POISON_NAN            ? words.guard.nan
                    : buffer->role == BUFFER_INPUT ? words.guard.huge
                                                   : words.guard.plain;
    return word | spread(1 + 2 * (uint32_t)index + (zone != ZONE_BEFORE), words.tag_bits);
}

void poison_blank_page(const job_buffer *buffer, void *page, size_t bytes) {
    uint32_t word = buffer->role == BUFFER_OUTPUT ? poison_inside(buffer->dtype, POISON_NAN) : 0;
    for (size_t at = 0; at < bytes; at += sizeof(word))
        memcpy((char *)page + at, &word, sizeof(word));
    for (int64_t i = 0; buffer->filled && i < dtype_count(buffer->dtype, bytes); i++)
        dtype_store(buffer->dtype, page, i, 1, &buffer->fill);
}
