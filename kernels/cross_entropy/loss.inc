/* What the options do to a row. The macros read the kernel's scalars. */
#pragma once

/* A stage of one group, which is launched only for a mean. */
kernel void count_kept(in int labels[], out float kept[], int rows, int ignore_index) {
    float count = 0.0f;
    for (int row = local_id(0); row < rows; row += local_size(0))
        count += load(labels, row) != ignore_index ? 1.0f : 0.0f;
    count = group_sum(count);
    if (local_id(0) == 0)
        store(kept, 0, max(count, 1.0f));
}

#define ROW_SHARE (mean != 0 ? 1.0f / load(kept, 0) : 1.0f)

float capped(float x, float cap) {
    return cap * (1.0f - 2.0f / (1.0f + exp2(x * (2.88539008f / cap))));
}

#if CAPPED
#define SCORE_OF(logit) capped((logit) * logit_scale, softcap)
#define CAP_SLOPE(score) (1.0f - (score) * (score) / (softcap * softcap))
#else
#define SCORE_OF(logit) ((logit) * logit_scale)
#define CAP_SLOPE(score) 1.0f
#endif

/* Without smoothing, a score of -inf must not reach the loss through the mean. */
float loss_of(float top, float total, float at_label, float mean_score, float smoothing,
              float z_loss) {
    float lse = top + log(total), spread = smoothing > 0.0f ? smoothing * (top - mean_score) : 0.0f;
    return (1.0f - smoothing) * (top - at_label) + spread + log(total) + z_loss * lse * lse;
}

/* What turns exp(score - top) into its part of the gradient. */
float weight_factor(float top, float total, float z_loss) {
    return (1.0f + 2.0f * z_loss * (top + log(total))) / total;
}
