// The device's multiply-add rate in the dtype that it is built for: 128 operations a thread and
// round, in independent chains. They converge, so the store never happens; it keeps them alive.
kernel void arithmetic(in float seed[], out float never[], int rounds) {
    real4 factor = real4(real(load(seed, 0)), real(load(seed, 1)), real(load(seed, 2)), real(load(seed, 3)));
    real4 a = factor * real(local_id(0)), b = a + factor, c = b + factor, d = c + factor;
    for (int i = 0; i < rounds; i++) {
        unroll for (int step = 0; step < 4; step++) {
            a = a * factor + factor;
            b = b * factor + factor;
            c = c * factor + factor;
            d = d * factor + factor;
        }
    }
    real4 sum = a + b + c + d;
    if (sum.x + sum.y + sum.z + sum.w < real(0))
        store(never, 0, 1.0f);
}
