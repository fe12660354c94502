// Reads `vectors` groups of four floats, to push all else out of the cache. With 0 it is the empty
// kernel that measures the launch floor. The buffer is positive, so the store never happens; it
// only keeps the loads alive.
kernel void sweep(in float x[], out float never[], int vectors) {
    float sum = 0.0f;
    for (int i = global_id(0); i < vectors; i += group_count(0) * local_size(0)) {
        float4 v = load4(x, 4 * i);
        sum += v.x + v.y + v.z + v.w;
    }
    if (sum < 0.0f)
        store(never, 0, sum);
}
