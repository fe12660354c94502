/* tlbench
op: matmul
args: a, b, c, m, n, k
groups: cdiv(n, TILE), cdiv(m, TILE)
local: TILE, TILE
define: {TILE: 16}
*/
__kernel void matmul(__global const float *a, __global const float *b, __global float *c,
                     int m, int n, int k) {
    __local float left[TILE][TILE], right[TILE][TILE];
    int tx = get_local_id(0), ty = get_local_id(1);
    int row = get_group_id(1) * TILE + ty, column = get_group_id(0) * TILE + tx;
    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        left[ty][tx] = row < m && first + tx < k ? a[(size_t)row * k + first + tx] : 0;
        right[ty][tx] = first + ty < k && column < n ? b[(size_t)(first + ty) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++)
            sum += left[ty][i] * right[i][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n)
        c[(size_t)row * n + column] = sum;
}
