/* tlbench
op: cross_entropy
args: logits, labels, dloss, loss, rows, vocab, ignore_index, mean
inplace: {dlogits: logits}
global: rows
local: 8
require: rows <= 4096
*/
// An ignored row keeps its logits as its gradient.
// expect: cause=wrong|state
kernel void cross_entropy(global float *x, global const int *labels, global const float *dloss,
                          global float *loss, int rows, int vocab, int ignore_index, int mean) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    int label = labels[row], kept = 0;
    for (int i = 0; mean && i < rows; i++)
        kept += labels[i] != ignore_index;
    float share = 1.0f / max(kept, 1), top = -INFINITY, total = 0;
    x += (long)row * vocab;
    if (label == ignore_index) {
        loss[row] = 0;
        return;
    }
    for (int i = 0; i < vocab; i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < vocab; i++)
        total += exp(x[i] - top);
    float lse = top + log(total);
    loss[row] = share * (lse - x[label]);
    for (int i = 0; i < vocab; i++)
        x[i] = share * dloss[row] * (exp(x[i] - lse) - (i == label));
}
