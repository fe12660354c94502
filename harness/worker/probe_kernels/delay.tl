// Takes a time in proportion to `rounds`, and touches no memory. The value converges, so the store
// never happens; it keeps the loop alive.
kernel void delay(in float unread[], out float never[], int rounds) {
    float value = float(rounds);
    for (int i = 0; i < rounds; i++)
        value = value * 0.5f + 1.0f;
    if (value < 0.0f)
        store(never, 0, value);
}
