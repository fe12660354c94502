// Codes are unpacked in pairs: i and i + 4 of a word. These are the halves of a piece of x that meet them.
INLINE unsigned pair_of(uint4 eight, int i) {
    return __byte_perm(i < 2 ? eight.x : eight.y, i < 2 ? eight.z : eight.w, i % 2 ? 0x7632 : 0x5410);
}
