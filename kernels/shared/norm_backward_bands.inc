/* Sums over the rows, in two steps. A band is some of the rows, and its sums for dw, and then for
 * dbias, lie in `partial`, padded to whole chunks. */
#pragma once

#include "chunks.inc"
#include "norm_backward.inc"

#define SUMS (1 + CENTRED)

int padded(int cols) { return CHUNK * cdiv(cols, CHUNK); }

#define STORE_SUMS(band, which, col, sums) \
    if ((col) < cols) { \
        int at = ((band) * SUMS + which) * padded(cols) + (col); \
        store4(partial, at, (sums).low); \
        if (CHUNK > 4) \
            store4(partial, at + 4, (sums).high); \
    }

chunk normalised(chunk x, float mean, float rstd) { return scaled(shifted(x, -mean), rstd); }

chunk input_slope(chunk weighted, chunk normal, float rstd, float plain, float along) {
    return scaled(plus(shifted(weighted, -plain), scaled(normal, -along)), rstd);
}

/* A group of 256 threads takes 32 columns, and its 32 teams of 8 divide the bands. */
kernel void join_bands(in float partial[], out T dw[], out T dbias[], int bands, int cols) {
    shared float4 parts[256];
    int width = padded(cols), thread = local_id(0);
    for (int block = group_id(0); block < cdiv(SUMS * width, 32); block += group_count(0)) {
        int at = 32 * block + thread % 8 * 4;
        float4 sum = splat(0.0f);
        for (int band = thread / 8; band < (at < SUMS * width ? bands : 0); band += 32)
            sum += load4(partial, band * SUMS * width + at);
        barrier();
        parts[thread] = sum;
        barrier();
        int own = 32 * block + thread;
        float total = 0.0f;
        for (int team = 0; team < (thread < 32 ? 32 : 0); team++)
            total += lane_of(parts[8 * team + thread / 4], thread % 4);
        if (thread < 32 && own < cols)
            store(dw, own, total);
        if (CENTRED != 0 && thread < 32 && own >= width && own - width < cols)
            store(dbias, own - width, total);
    }
}
