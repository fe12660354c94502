// The device's copy bandwidth, a vector for each thread. It adds to what it copies, as a kernel
// would: NVIDIA's OpenGL runs a plain copy at two thirds of the speed of its other kernels.
kernel void copy(in float from[], out float to[], int vectors) {
    if (global_id(0) < vectors)
        store4(to, 4 * global_id(0), load4(from, 4 * global_id(0)) + 1.0f);
}
