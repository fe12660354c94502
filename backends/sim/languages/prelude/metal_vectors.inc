/* Metal's vectors and matrices. They are classes, for clang's own vectors have no constructors and
 * reinterpret their bits in a cast. */
#pragma once
#include "metal_traits.inc"

namespace std {
template <class T> class initializer_list {
  public:
    const T *__first;
    size_t __count;
};
} // namespace std

namespace __metal {

template <class, int... I> struct indices {};
template <int N> struct counting { typedef __make_integer_seq<indices, int, N> type; };
template <int N> using up_to = typename counting<N>::type;

template <class T, int N, bool PACKED = false, class = up_to<N>> struct vector;

template <class T> struct shape { typedef T element; static constexpr int lanes = 0; };
template <class T, int N, bool PACKED, class I> struct shape<vector<T, N, PACKED, I>> {
    typedef T element;
    static constexpr int lanes = N;
};
template <class T> using element_of = typename shape<T>::element;
template <class T> constexpr int lanes_of = shape<T>::lanes;
template <class T> constexpr bool is_vector = lanes_of<T> > 0;
template <class T> constexpr int width_of = is_vector<T> ? lanes_of<T> : is_number<T> ? 1 : -64;

/* Members and no array, so that a variable may live in registers. */
template <class T, int N, int ROOM> struct storage { T __all[ROOM]; };
template <class T> struct storage<T, 1, 1> { union { T x, r; }; };
template <class T> struct storage<T, 2, 2> { union { T x, r; }; union { T y, g; }; };
template <class T> struct storage<T, 3, 3> { union { T x, r; }; union { T y, g; }; union { T z, b; }; };
template <class T> struct storage<T, 3, 4> { union { T x, r; }; union { T y, g; }; union { T z, b; }; T __spare; };
template <class T> struct storage<T, 4, 4> { union { T x, r; }; union { T y, g; }; union { T z, b; }; union { T w, a; }; };
constexpr int room_for(int lanes, bool is_packed) { return lanes == 3 && !is_packed ? 4 : lanes; }

template <int I, class V> constexpr auto &lane(V &v) {
    static_assert(I < lanes_of<plain<V>>, "in Metal, this vector has no such component");
    if constexpr (lanes_of<plain<V>> > 4) return v.__all[I];
    else if constexpr (I == 0) return v.x;
    else if constexpr (I == 1) return v.y;
    else if constexpr (I == 2) return v.z;
    else return v.w;
}

/* Component I of the scalars and vectors, one after another. */
template <int I, class A, class... More> constexpr auto component(A first, More... more) {
    if constexpr (I >= width_of<A>) return component<I - width_of<A>>(more...);
    else if constexpr (is_vector<A>) return lane<I>(first);
    else return first;
}

#define __METAL_INDEX(i, length, what) \
    if (ulong(i) >= length) \
        __metal::refuse_##what(i, length)
#define __METAL_REFUSAL(what) \
    inline void refuse_##what(long i, long length) { \
        asm volatile("sim.index.s64 %0, %1, \"" #what "\";" ::"l"(i), "l"(length)); \
    }
__METAL_REFUSAL(vector) __METAL_REFUSAL(matrix)

/* Packed and aligned vectors both find these. A scalar on one side becomes a vector. */
template <class T, int N, int... I> struct operators {
    typedef vector<T, N> __V;
    typedef vector<bool, N> __B;
#define __METAL_BINARY(R, op) \
    friend constexpr R operator op(__V a, __V b) { return R((lane<I>(a) op lane<I>(b))...); }
#define __METAL_UNARY(R, op) friend constexpr R operator op(__V a) { return R((op lane<I>(a))...); }
    __METAL_BINARY(__V, +) __METAL_BINARY(__V, -) __METAL_BINARY(__V, *) __METAL_BINARY(__V, /)
    __METAL_BINARY(__V, %) __METAL_BINARY(__V, &) __METAL_BINARY(__V, |) __METAL_BINARY(__V, ^)
    __METAL_BINARY(__B, ==) __METAL_BINARY(__B, !=) __METAL_BINARY(__B, <) __METAL_BINARY(__B, >)
    __METAL_BINARY(__B, <=) __METAL_BINARY(__B, >=) __METAL_BINARY(__B, &&) __METAL_BINARY(__B, ||)
    __METAL_UNARY(__V, +) __METAL_UNARY(__V, -) __METAL_UNARY(__V, ~) __METAL_UNARY(__B, !)
#define __METAL_SHIFT(op) \
    friend constexpr __V operator op(__V a, __V b) { \
        return __V((lane<I>(a) op (lane<I>(b) & (8 * sizeof(T) - 1)))...); \
    }
    __METAL_SHIFT(<<) __METAL_SHIFT(>>)
};

/* The front end defines __METAL_SWIZZLES with one of these for each that the source names. Setting
 * one writes the whole vector back, as the specification warns that it may. */
#define __METAL_SWIZZLE(name, count, ...) \
    constexpr const vector<T, count> __get_##name() const { return __pick<__VA_ARGS__>(*this); } \
    constexpr void __put_##name(vector<T, count> v) { *this = __with<__VA_ARGS__>(*this, v); } \
    __declspec(property(get = __get_##name, put = __put_##name)) vector<T, count> name;

template <class T, int N, bool PACKED, int... I>
struct alignas(PACKED ? sizeof(T) : sizeof(T) * room_for(N, false))
    vector<T, N, PACKED, indices<int, I...>> : storage<T, N, room_for(N, PACKED)>, operators<T, N, I...> {
    typedef storage<T, N, room_for(N, PACKED)> __storage;

    vector() = default;
    template <class S, when<is_number<S>> = 0>
    constexpr vector(S s) : __storage{(void(I), T(s))...} {}
    template <class... S, when<(N > 1) && sizeof...(S) == N && (is_number<S> && ...)> = 0>
    constexpr vector(S... s) : __storage{T(s)...} {}
    template <class... A, when<(sizeof...(A) > 1 && sizeof...(A) < N) && (width_of<A> + ... + 0) == N> = 0>
    constexpr vector(A... parts) : __storage{T(component<I>(parts...))...} {}
    /* Braces leave zeros in the components that they do not name. */
    constexpr vector(std::initializer_list<T> list)
        : __storage{(I < list.__count ? list.__first[I] : T())...} {}
    template <bool P, when<P != PACKED> = 0>
    constexpr vector(vector<T, N, P> v) : __storage{lane<I>(v)...} {}
    template <class U, bool P, when<!__is_same(U, T)> = 0>
    explicit constexpr vector(vector<U, N, P> v) : __storage{T(lane<I>(v))...} {}

    constexpr T &operator[](long i) {
        __METAL_INDEX(i, N, vector);
        T *found = &lane<0>(*this);
        if (!__builtin_is_constant_evaluated())
            return found[i];
        ((found = i == I ? &lane<I>(*this) : found), ...);
        return *found;
    }
    constexpr const T &operator[](long i) const { return const_cast<vector &>(*this)[i]; }

#define __METAL_UPDATE(op) \
    constexpr vector &operator op##=(vector<T, N> v) { return *this = vector(*this op v); }
    __METAL_UPDATE(+) __METAL_UPDATE(-) __METAL_UPDATE(*) __METAL_UPDATE(/) __METAL_UPDATE(%)
    __METAL_UPDATE(&) __METAL_UPDATE(|) __METAL_UPDATE(^) __METAL_UPDATE(<<) __METAL_UPDATE(>>)
    constexpr vector &operator++() { return *this += 1; }
    constexpr vector &operator--() { return *this -= 1; }
    constexpr vector operator++(int) { vector old = *this; ++*this; return old; }
    constexpr vector operator--(int) { vector old = *this; --*this; return old; }

    template <int... AT> static constexpr vector<T, sizeof...(AT)> __pick(const vector &v) {
        return vector<T, sizeof...(AT)>(lane<AT>(v)...);
    }
    template <int... AT> static constexpr vector __with(vector v, vector<T, sizeof...(AT)> part) {
        int next = 0;
        ((lane<AT>(v) = part[next++]), ...);
        return v;
    }
    __METAL_SWIZZLES
};

/* Applies a function of scalars to each lane. A scalar takes the type of the first vector's lanes. */
template <class A, class... More> constexpr auto first_vector(A a, More... more) {
    if constexpr (is_vector<A>) return a;
    else return first_vector(more...);
}
template <int I, class V, class A> constexpr auto lane_or_scalar(A a) {
    static_assert(!is_vector<A> || lanes_of<A> == lanes_of<V>, "in Metal, these vectors must be equally long");
    if constexpr (is_vector<A>) return lane<I>(a);
    else return element_of<V>(a);
}
template <int I, class V, class F, class... A> constexpr auto in_lane(F f, A... a) {
    return f(lane_or_scalar<I, V>(a)...);
}
template <class V, class F, int... I, class... A>
constexpr auto in_lanes(indices<int, I...>, F f, A... a) {
    return vector<decltype(in_lane<0, V>(f, a...)), sizeof...(I)>(in_lane<I, V>(f, a...)...);
}
template <class F, class... A> constexpr auto lanewise(F f, A... a) {
    typedef decltype(first_vector(a...)) V;
    return in_lanes<V>(up_to<lanes_of<V>>(), f, a...);
}
#define __METAL_LANEWISE(name) \
    template <class... A, __metal::when<(__metal::is_vector<A> || ...)> = 0> constexpr auto name(A... a) { \
        return __metal::lanewise([](auto... lane) { return name(lane...); }, a...); \
    }

template <class V, int... I> constexpr element_of<V> total(V v, indices<int, I...>) {
    return (... + lane<I>(v));
}
template <class V> constexpr element_of<V> total(V v) { return total(v, up_to<lanes_of<V>>()); }

/* C columns of R rows. */
template <class T, int C, int R = C, class = up_to<C>> struct matrix;
template <class T, int C, int R, int... I> struct matrix<T, C, R, indices<int, I...>> {
    typedef vector<T, R> __column;
    __column columns[C];

    matrix() = default;
    template <class S, when<is_number<S>> = 0>
    constexpr matrix(S diagonal) : columns{__unit<I>(T(diagonal), up_to<R>())...} {}
    template <class... V, when<sizeof...(V) == C && ((lanes_of<V> == R) && ...)> = 0>
    constexpr matrix(V... v) : columns{__column(v)...} {}
    constexpr matrix(std::initializer_list<__column> list)
        : columns{(I < list.__count ? list.__first[I] : __column())...} {
        if (list.__count == C * R) /* scalars, each of which has become a column */
            for (int i = 0; i < C * R; i++)
                columns[i / R][i % R] = list.__first[i].x;
        if (list.__count == 1)
            *this = matrix(list.__first->x);
    }
    template <class... S, when<sizeof...(S) == C * R && (is_number<S> && ...)> = 0>
    constexpr matrix(S... s) : columns{__part<I>(up_to<R>(), s...)...} {}
    template <class U, when<!__is_same(U, T)> = 0>
    explicit constexpr matrix(matrix<U, C, R> m) : columns{__column(m.columns[I])...} {}

    constexpr __column &operator[](long i) { __METAL_INDEX(i, C, matrix); return columns[i]; }
    constexpr const __column &operator[](long i) const { __METAL_INDEX(i, C, matrix); return columns[i]; }

    friend constexpr matrix operator+(matrix a, matrix b) { return matrix(a.columns[I] + b.columns[I]...); }
    friend constexpr matrix operator-(matrix a, matrix b) { return matrix(a.columns[I] - b.columns[I]...); }
    friend constexpr matrix operator-(matrix a) { return matrix(-a.columns[I]...); }
    template <class S, when<is_number<S>> = 0>
    friend constexpr matrix operator*(matrix m, S s) { return matrix(m.columns[I] * s...); }
    template <class S, when<is_number<S>> = 0>
    friend constexpr matrix operator*(S s, matrix m) { return m * s; }
    template <class S, when<is_number<S>> = 0>
    friend constexpr matrix operator/(matrix m, S s) { return matrix(m.columns[I] / s...); }
    template <bool P> friend constexpr __column operator*(matrix m, vector<T, C, P> v) {
        return (... + (m.columns[I] * lane<I>(v)));
    }
    template <bool P> friend constexpr vector<T, C> operator*(vector<T, R, P> v, matrix m) {
        return vector<T, C>(total(v * m.columns[I])...);
    }
    constexpr matrix &operator+=(matrix m) { return *this = *this + m; }
    constexpr matrix &operator-=(matrix m) { return *this = *this - m; }
    template <class B> constexpr matrix &operator*=(B b) { return *this = *this * b; }
    template <class B> constexpr matrix &operator/=(B b) { return *this = *this / b; }

    template <int AT, int... J> static constexpr __column __unit(T s, indices<int, J...>) {
        return __column((J == AT ? s : T())...);
    }
    template <int AT, int... J, class... S> static constexpr __column __part(indices<int, J...>, S... s) {
        return __column(component<AT * R + J>(s...)...);
    }
};
template <class T, int K, int R, int C, int... I>
constexpr matrix<T, C, R> operator*(matrix<T, K, R> a, matrix<T, C, K, indices<int, I...>> b) {
    return matrix<T, C, R>(a * b.columns[I]...);
}

/* The front end puts `arm::middle,` after each question mark. Clang finds no common type for two
 * objects in different address spaces, so the first becomes a copy. Other types are left alone. */
enum class arm { middle };
template <class T> constexpr bool is_ours = is_vector<T> || is_bfloat<T>;
template <class T, int C, int R, class I> constexpr bool is_ours<matrix<T, C, R, I>> = true;
template <class T, when<is_ours<T>> = 0> constexpr const T operator,(arm, T value) { return value; }

} // namespace __metal

#define __METAL_VECTOR(T, N) \
    typedef __metal::vector<T, N> T##N; \
    typedef __metal::vector<T, N, true> packed_##T##N; \
    namespace metal { using ::T##N, ::packed_##T##N; }
#define __METAL_VECTORS(T) __METAL_VECTOR(T, 2) __METAL_VECTOR(T, 3) __METAL_VECTOR(T, 4)
__METAL_VECTORS(bool) __METAL_VECTORS(char) __METAL_VECTORS(uchar) __METAL_VECTORS(short)
__METAL_VECTORS(ushort) __METAL_VECTORS(int) __METAL_VECTORS(uint) __METAL_VECTORS(long)
__METAL_VECTORS(ulong) __METAL_VECTORS(half) __METAL_VECTORS(bfloat) __METAL_VECTORS(float)

namespace metal {

template <class T, int N> using vec = __metal::vector<T, N>;
template <class T, int N> using packed_vec = __metal::vector<T, N, true>;
template <class T, int C, int R = C> using matrix = __metal::matrix<T, C, R>;
#define __METAL_MATRICES(T, C) \
    typedef matrix<T, C, 2> T##C##x2; typedef matrix<T, C, 3> T##C##x3; typedef matrix<T, C, 4> T##C##x4;
__METAL_MATRICES(half, 2) __METAL_MATRICES(half, 3) __METAL_MATRICES(half, 4)
__METAL_MATRICES(float, 2) __METAL_MATRICES(float, 3) __METAL_MATRICES(float, 4)

} // namespace metal
