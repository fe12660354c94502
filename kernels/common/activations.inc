#pragma once

float relu(float x) { return isnan(x) ? x : max(x, 0.0f); }

float silu_of(float x) { return x / (1.0f + exp(-x)); }

/* (1 + tanh(u)) / 2 is the sigmoid of 2u, which does not cancel where x is negative. */
float gelu_of(float x) { return x / (1.0f + exp(-x * (1.59576912f + 0.0713548163f * x * x))); }
