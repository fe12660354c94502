/* tlbench
op: ./add_norm.py
dtype: [f32, f16]
args: x, residual, w, total, y, rows, cols, eps
groups: min(rows, max_groups)
local: 256
*/
kernel void add_norm(in T x[], in T residual[], in T w[], out T total[], out T y[],
                     int rows, int cols, float eps) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        float squares = 0.0f;
        for (int i = row * cols + local_id(0); i < (row + 1) * cols; i += 256) {
            float sum = load(x, i) + load(residual, i);
            store(total, i, sum);
            squares += sum * sum;
        }
        float scale = rsqrt(group_sum(squares) / float(cols) + eps);
        for (int i = row * cols + local_id(0); i < (row + 1) * cols; i += 256)
            store(y, i, (load(x, i) + load(residual, i)) * scale * load(w, i - row * cols));
    }
}
