/* tlbench
op: sum_squares
scratch: {partial: "f32[min(cdiv(n, 256), 1024)]"}
launch:
  - {entry: slices, args: "x, partial, n", global: "cdiv(n, 256)", local: 8}
  - {entry: total, args: "partial, y, cdiv(n, 256)", global: 1}
*/
// The scratch has room for 1024 partial sums, and long inputs make more.
// expect: cause=overrun partial
kernel void slices(global const float *x, global float *partial, int n) {
    int first = 256 * get_global_id(0);
    float sum = 0;
    for (int i = first; i < min(first + 256, n); i++)
        sum += x[i] * x[i];
    if (first < n)
        partial[get_global_id(0)] = sum;
}

kernel void total(global const float *partial, global float *y, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += partial[i];
    *y = sum;
}
