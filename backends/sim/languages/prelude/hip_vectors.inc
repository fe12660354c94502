/* float4 and its kin, with the operators that AMD's headers give them. */
template <class T, unsigned N> struct HIP_vector_base;
template <class T> struct HIP_vector_base<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) HIP_vector_base<T, 2> { T x, y; };
template <class T> struct HIP_vector_base<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) HIP_vector_base<T, 4> { T x, y, z, w; };

template <class T, unsigned N> struct HIP_vector_type : HIP_vector_base<T, N> {
    typedef T value_type;
    HIP_vector_type() = default;
    template <class... A, __sim::when<sizeof...(A) == N> = 0, class = decltype((T(A()), ...))>
    __SIM constexpr HIP_vector_type(A... a) : HIP_vector_base<T, N>{T(a)...} {}
    template <class A, __sim::when<(N > 1 && __sim::is_number<A>)> = 0>
    __SIM explicit HIP_vector_type(A all) {
        __SIM_UNROLL for (unsigned i = 0; i < N; i++)
            (*this)[i] = T(all);
    }
    template <class A> __SIM explicit HIP_vector_type(const HIP_vector_type<A, N> &other) {
        __SIM_UNROLL for (unsigned i = 0; i < N; i++)
            (*this)[i] = T(other[i]);
    }
    __SIM T &operator[](size_t i) { return (&this->x)[i]; }
    __SIM const T &operator[](size_t i) const { return (&this->x)[i]; }
};

#define __SIM_VECTOR HIP_vector_type<T, N>
#define __SIM_FOR_VECTORS template <class T, unsigned N> __SIM
#define __SIM_OPERATOR(op) \
    __SIM_FOR_VECTORS __SIM_VECTOR operator op(__SIM_VECTOR a, __SIM_VECTOR b) { \
        __SIM_UNROLL for (unsigned i = 0; i < N; i++) \
            a[i] op##= b[i]; \
        return a; \
    } \
    __SIM_FOR_VECTORS __SIM_VECTOR operator op(__SIM_VECTOR a, __sim::same<T> b) { \
        return a op __SIM_VECTOR(b); \
    } \
    __SIM_FOR_VECTORS __SIM_VECTOR operator op(__sim::same<T> a, __SIM_VECTOR b) { \
        return __SIM_VECTOR(a) op b; \
    } \
    template <class T, unsigned N, class B> __SIM __SIM_VECTOR &operator op##=(__SIM_VECTOR &a, B b) { \
        return a = a op b; \
    }
__SIM_OPERATOR(+) __SIM_OPERATOR(-) __SIM_OPERATOR(*) __SIM_OPERATOR(/) __SIM_OPERATOR(%)
__SIM_OPERATOR(&) __SIM_OPERATOR(|) __SIM_OPERATOR(^) __SIM_OPERATOR(<<) __SIM_OPERATOR(>>)
__SIM_FOR_VECTORS __SIM_VECTOR operator-(__SIM_VECTOR a) { return a * T(-1); }
__SIM_FOR_VECTORS __SIM_VECTOR operator~(__SIM_VECTOR a) { return a ^ T(-1); }
__SIM_FOR_VECTORS bool operator==(__SIM_VECTOR a, __SIM_VECTOR b) {
    bool equal = true;
    __SIM_UNROLL for (unsigned i = 0; i < N; i++)
        equal &= a[i] == b[i];
    return equal;
}
__SIM_FOR_VECTORS bool operator!=(__SIM_VECTOR a, __SIM_VECTOR b) { return !(a == b); }

#define __SIM_MAKER(name, T, N, params, ...) \
    typedef HIP_vector_type<T, N> name##N; \
    template <class V = name##N> __SIM constexpr V make_##name##N params { return V(__VA_ARGS__); }
#define __SIM_VECTORS(name, T) \
    __SIM_MAKER(name, T, 1, (T x), x) __SIM_MAKER(name, T, 2, (T x, T y), x, y) \
    __SIM_MAKER(name, T, 3, (T x, T y, T z), x, y, z) \
    __SIM_MAKER(name, T, 4, (T x, T y, T z, T w), x, y, z, w)
__SIM_VECTORS(char, char) __SIM_VECTORS(uchar, uchar) __SIM_VECTORS(short, short)
__SIM_VECTORS(ushort, ushort) __SIM_VECTORS(int, int) __SIM_VECTORS(uint, uint)
__SIM_VECTORS(long, long) __SIM_VECTORS(ulong, ulong) __SIM_VECTORS(longlong, long long)
__SIM_VECTORS(ulonglong, unsigned long long) __SIM_VECTORS(float, float) __SIM_VECTORS(double, double)
