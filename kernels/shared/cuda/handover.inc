// A ring of PLACES places in shared memory, which some threads fill and others use. Every thread has
// its own copy of this, and so its own position in the ring. It follows hopper.inc.
template <int PLACES> struct handover {
    enum { BYTES = 16 * PLACES };
    unsigned barriers;
    int stage = 0, parity = 0;

    INLINE explicit handover(unsigned barriers) : barriers(barriers) {}
    // One thread calls it, before all of them meet.
    INLINE void init(int fillers, int users) const {
        for (int i = 0; i < PLACES; i++) {
            barrier_init(barriers + 16 * i, fillers);
            barrier_init(barriers + 16 * i + 8, users);
        }
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }

    INLINE unsigned full() const { return barriers + 16 * stage; }
    INLINE unsigned empty() const { return full() + 8; }
    INLINE void await_room() const { barrier_wait(empty(), parity ^ 1); }
    INLINE void await_data() const { barrier_wait(full(), parity); }
    // This thread arrives at full() once the copies that it has started have landed.
    INLINE void arrive_with_copies() const {
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(full()) : "memory");
    }
    INLINE void advance() {
        if (++stage == PLACES)
            stage = 0, parity ^= 1;
    }
};
