// The device's copy bandwidth.
kernel void copy(in float from[], out float to[], int vectors) {
    for (int i = global_id(0); i < vectors; i += global_size(0))
        store4(to, 4 * i, load4(from, 4 * i));
}
