// The transposed product w x' of narrow weights and up to 8 * TOKEN_TILES tokens. A group has a few tiles
// of 16 rows of w, and its WARPS take turns along k. A warp keeps a stretch of x in registers while it goes
// through all those tiles, with DEPTH of them on their way. It follows warp_tiles.inc. A format gives:
//   TERMS         the length of a stretch
//   box           an inbox for one tile's stretch
//   weights       which orders those, tile after tile
//   tokens        a stretch of x, which multiplies a box
//   prefetch_tokens(stretch), store(token, row, sum)

// A warp's place among its group's tiles, and along k.
struct cursor {
    int tile, stretch;
    INLINE void advance(int tiles) {
        if (++tile == tiles)
            tile = 0, stretch += WARPS;
    }
};

template <class Format> INLINE void multiply_few_tokens(const Format &in) {
    typedef typename Format::box box;
    extern __shared__ uint4 memory[];
    auto *own_sums = (float4(*)[WARPS][TOKEN_TILES][32])((char *)memory + WARPS * DEPTH * sizeof(box));
    int warp = __shfl_sync(~0U, threadIdx.x / 32, 0), lane = threadIdx.x % 32, stretches = cdiv(in.k, Format::TERMS);
    int least = in.n / 16 / gridDim.x, longer = in.n / 16 % gridDim.x;
    int first_row = 16 * (blockIdx.x * least + min((int)blockIdx.x, longer)), tiles = least + (blockIdx.x < longer);

    typename Format::weights weights;
    cursor ahead = {0, warp};
    auto order = [&](int place) {
        if (ahead.stretch < stretches) {
            if (ahead.tile == 0)
                weights.start(in, first_row, ahead.stretch);
            weights.order_next(in, box::at(place));
            ahead.advance(tiles);
        }
        end_copies();
    };
    typename Format::tokens tokens;
    tokens.fetch(in, min(warp, stretches - 1)); // first, or it would wait behind the weights
    EACH(place, DEPTH) order(place);
    for (int stretch = warp, place = 0; stretch < stretches; stretch += WARPS) {
        if (stretch + WARPS < stretches)
            in.prefetch_tokens(stretch + WARPS);
        tokens.prepare();
#pragma unroll 1
        for (int tile = 0; tile < tiles; tile++, place = next_place(place)) {
            float4 sums[TOKEN_TILES];
            EACH(j, TOKEN_TILES) sums[j] = stretch == warp ? float4{} : own_sums[tile][warp][j][lane];
            await_box();
            tokens.multiply(sums, box::at(place), in);
            EACH(j, TOKEN_TILES) own_sums[tile][warp][j][lane] = sums[j];
            __syncwarp();
            order(place);
        }
        if (stretch + WARPS < stretches)
            tokens.fetch(in, stretch + WARPS);
    }

    __syncthreads();
    for (int nth = threadIdx.x; nth < tiles * TOKEN_TILES * 128; nth += 32 * WARPS) {
        int tile = nth / (128 * TOKEN_TILES), j = nth / 128 % TOKEN_TILES, holder = nth / 4 % 32, which = nth % 4;
        int token = 8 * j + holder % 4 * 2 + which % 2, row = holder / 4 + which / 2 * 8;
        if (token >= in.m)
            continue;
        float total = 0;
        EACH(other, WARPS)
            if (other < stretches)
                total += (&own_sums[tile][other][j][holder].x)[which];
        in.store(token, first_row + 16 * tile + row, total);
    }
}
