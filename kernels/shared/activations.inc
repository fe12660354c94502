#pragma once

#define LOG2_E 1.44269504f

float relu(float x) { return isnan(x) ? x : max(x, 0.0f); }

/* x / (1 + 2^power). In half types, exp and an exact division would take longer than the memory. */
float damped(float x, float power) {
    float root = rsqrt(1.0f + exp2(power));
    return x * root * root;
}

float silu_of(float x) { return damped(x, -LOG2_E * x); }

/* (1 + tanh(u)) / 2 is the sigmoid of 2u, which does not cancel where x is negative. */
float gelu_of(float x) { return damped(x, -x * (2.30220819f + 0.102943240f * x * x)); }
