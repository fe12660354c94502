/* tlbench
op: sum_squares
scratch: {partial: "f32[n / 256 + 1]"}
launch:
  - {entry: slices, args: "x, partial, n", global: "cdiv(n, 256)", local: 8}
  - {entry: total, args: "partial, y, n / 256 + 1", global: 1}
*/
// Where n is a multiple of the slice, one partial sum too many is read.
// expect: cause=stale partial; smallest=n=256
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
