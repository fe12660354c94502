// The online softmax of a thread's two queries. `total` has only the weights of its own columns.
// It follows warpgroup_tiles.inc.
template <int COUNT> struct softmax {
    float scale;
    int visible[2];
    float top[2] = {-3e38F, -3e38F}; // not infinite: a query may see none of these keys
    float total[2] = {}, kept[2];

    INLINE explicit softmax(int dim) : scale(1.44269504F * rsqrtf((float)dim)) {}

    // Turns scores into weights. `kept` is then what the earlier sums must be multiplied by.
    INLINE void weigh(sum_tile<COUNT> &scores, int first_key) {
        EACH(r, 2)
            if (first_key + COUNT > visible[r])
                EACH(c, scores.OWN_COLS)
                    if (scores.beyond_first(c) >= visible[r] - first_key - scores.col(0))
                        scores.at(r, c) = MINUS_INFINITY;
        EACH(r, 2) {
            float most = scores.at(r, 0);
            EACH(c, scores.OWN_COLS) most = fmaxf(most, scores.at(r, c));
            most = fmaxf(top[r], scale * row_max(most));
            kept[r] = exp2_quickly(top[r] - most);
            top[r] = most;
            total[r] *= kept[r];
            EACH(c, scores.OWN_COLS)
                total[r] += scores.at(r, c) = exp2_quickly(fmaf(scores.at(r, c), scale, -most));
        }
    }
};
