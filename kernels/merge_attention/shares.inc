#pragma once
#include "../shared/grid.inc"

/* Gives the shares of the two parts in x and y, and the log-sum-exp of the whole in z. */
float4 weigh_parts(float lse_a, float lse_b, int base2) {
    float top = max(lse_a, lse_b), unit = base2 != 0 ? 0.693147181f : 1.0f;
    if (top < -FLT_MAX)
        return float4(0.0f, 0.0f, top, 0.0f);
    float a = exp(max((lse_a - top) * unit, -200.0f)), b = exp(max((lse_b - top) * unit, -200.0f));
    return float4(a / (a + b), b / (a + b), top + log(a + b) / unit, 0.0f);
}
