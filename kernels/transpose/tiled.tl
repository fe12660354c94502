/* tlbench
op: transpose
dtype: [f32, f16, bf16]
args: x, y, rows, cols, batch
groups: min(batch * cdiv(rows, TILE) * cdiv(cols, TILE), max_groups)
local: WG
define: {TILE: 32, WG: 128}
*/
/* A tile turns in shared memory, so that loads and stores are both coalesced. Its odd pitch spreads
 * a column over all banks. */
kernel void transpose(in T x[], out T y[], int rows, int cols, int batch) {
    shared float held[TILE * (TILE + 1)];
    int lane = local_id(0) % TILE, down = cdiv(rows, TILE), across = cdiv(cols, TILE);
    for (int tile = group_id(0); tile < batch * down * across; tile += group_count(0)) {
        int left = tile % across * TILE, top = tile / across % down * TILE;
        int first = tile / across / down * rows * cols;
        for (int i = local_id(0) / TILE; i < TILE; i += WG / TILE)
            if (top + i < rows && left + lane < cols)
                held[i * (TILE + 1) + lane] = load(x, first + (top + i) * cols + left + lane);
        barrier();
        for (int i = local_id(0) / TILE; i < TILE; i += WG / TILE)
            if (left + i < cols && top + lane < rows)
                store(y, first + (left + i) * rows + top + lane, held[lane * (TILE + 1) + i]);
        barrier();
    }
}
