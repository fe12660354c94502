// The copier of pipeline.inc for a plain matrix. VECTORS says that rows across k are whole vectors.
#include "pipeline.inc"

// A thread's share in copying LINES lines of a or b to tiles of [DEPTH][PITCH]. The first slice starts
// before the matrix, so that only it can be partial. Lines past the end repeat the last one.
template <bool ALONG_K, int LINES> struct copier {
    static const int WIDTH = !ALONG_K && VECTORS ? 4 : 1, SPAN = ALONG_K ? 8 : LINES / WIDTH;
    static const int STEP = THREADS / SPAN, RUNS = (ALONG_K ? LINES : DEPTH) / STEP;
    const float *from;
    int offsets[RUNS], stride, depth;
    unsigned to;

    INLINE copier(const float *matrix, int lines, int k, int first_line, int lead, unsigned tile) {
        int fast = threadIdx.x % SPAN * WIDTH, slow = threadIdx.x / SPAN;
        to = kept(tile + 4 * (ALONG_K ? fast * PITCH + slow : slow * PITCH + fast));
        depth = (ALONG_K ? fast : slow) - lead;
        stride = DEPTH * (ALONG_K ? 1 : lines);
        from = matrix + (ALONG_K ? (long long)first_line * k + depth
                                 : (long long)depth * lines + min(first_line + fast, lines - WIDTH));
#pragma unroll
        for (int i = 0; i < RUNS; i++)
            offsets[i] = ALONG_K ? kept(min(slow + i * STEP, lines - first_line - 1) * k) : i * STEP * lines;
    }

    template <bool FIRST> INLINE void fetch(int stage, bool exists) {
        unsigned place = kept(to + stage);
#pragma unroll
        for (int i = 0; i < RUNS; i++)
#pragma unroll
            for (int j = 0; j < (ALONG_K ? DEPTH : 1); j += 8) {
                int deeper = ALONG_K ? j : i * STEP;
                copy_or_clear<4 * WIDTH>(place + 4 * (deeper * PITCH + (ALONG_K ? i * STEP : 0)),
                                         from + offsets[i] + j, FIRST ? depth + deeper < 0 : !exists);
            }
        from += stride;
    }
};
