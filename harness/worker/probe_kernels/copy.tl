// The device's copy bandwidth, a vector for each thread.
kernel void copy(in float from[], out float to[], int vectors) {
    if (global_id(0) < vectors)
        store4(to, 4 * global_id(0), load4(from, 4 * global_id(0)));
}
