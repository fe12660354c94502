// The scales of one side. With BLOCKED they change along k, every so many runs of 128 terms.
struct scales {
    const float *values;
    int lines_a_group, across, runs_a_group;

    INLINE const float *place(unsigned line, unsigned run) const {
        unsigned down = lines_a_group == 1 ? line : line / lines_a_group;
        return values + (size_t)down * across + (runs_a_group == 1 ? run : run / runs_a_group);
    }
    INLINE float of(unsigned line, unsigned run = 0) const { return __ldg(place(line, run)); }
};
