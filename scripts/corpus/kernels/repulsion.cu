// Electron repulsion integrals over Gaussian shells, summed into the Coulomb matrix of a molecule.
// One thread = one pair of shells; the Obara-Saika recurrence is worked out by the compiler.
#include <utility>

#define INLINE __device__ __forceinline__

constexpr double PI = 3.14159265358979323846;

struct Pair {
  double exponent, weight;
  double centre[3];     // of the product of the two Gaussians
  double offset[3];     // from the first atom to that centre
  double bound;         // Schwarz estimate
  int first;            // index of its first Cartesian component
};

struct Quartet {
  double pa[3], wp[3], qc[3], wq[3];
  double halfP, halfQ, halfSum, shareP, shareQ;
  double boys[13];
};

// The three powers of a Cartesian component are packed four bits each.
__host__ __device__ constexpr int unit(int axis) { return 1 << 4 * axis; }
__host__ __device__ constexpr int power(int c, int axis) { return c >> 4 * axis & 15; }
__host__ __device__ constexpr int leading(int c) { return power(c, 0) ? 0 : power(c, 1) ? 1 : 2; }
__host__ __device__ constexpr int components(int l) { return (l + 1) * (l + 2) / 2; }

__host__ __device__ constexpr int component(int l, int index) {
  int row = 0;
  while (index > row) index -= ++row;
  return (l - row) * unit(0) + (row - index) * unit(1) + index * unit(2);
}

// The Boys function of orders 0 to M: a series near zero, the asymptote far away.
template <int M> INLINE void boys(double t, double scale, double *f) {
  double decay = exp(-t);
  if (t < 30.0) {
    double term = 1.0 / (2 * M + 1), sum = term;
    for (int k = 1; term > 1e-16 * sum; k++) {
      term *= 2.0 * t / (2 * (M + k) + 1);
      sum += term;
    }
    f[M] = sum * decay;
#pragma unroll
    for (int m = M; m > 0; m--) f[m - 1] = (2.0 * t * f[m] + decay) / (2 * m - 1);
  } else {
    f[0] = 0.5 * sqrt(PI / t);
#pragma unroll
    for (int m = 0; m < M; m++) f[m + 1] = ((2 * m + 1) * f[m] - decay) / (2.0 * t);
  }
#pragma unroll
  for (int m = 0; m <= M; m++) f[m] *= scale;
}

// The auxiliary integral [A 0|C 0] of order M.
template <int A, int C, int M> INLINE double vertical(const Quartet &q) {
  if constexpr (C != 0) {
    constexpr int i = leading(C), D = C - unit(i);
    double v = q.qc[i] * vertical<A, D, M>(q) + q.wq[i] * vertical<A, D, M + 1>(q);
    if constexpr (power(D, i) > 0)
      v += power(D, i) * q.halfQ *
           (vertical<A, D - unit(i), M>(q) - q.shareP * vertical<A, D - unit(i), M + 1>(q));
    if constexpr (power(A, i) > 0)
      v += power(A, i) * q.halfSum * vertical<A - unit(i), D, M + 1>(q);
    return v;
  } else if constexpr (A != 0) {
    constexpr int i = leading(A), B = A - unit(i);
    double v = q.pa[i] * vertical<B, 0, M>(q) + q.wp[i] * vertical<B, 0, M + 1>(q);
    if constexpr (power(B, i) > 0)
      v += power(B, i) * q.halfP *
           (vertical<B - unit(i), 0, M>(q) - q.shareQ * vertical<B - unit(i), 0, M + 1>(q));
    return v;
  } else {
    return q.boys[M];
  }
}

template <int L> INLINE Quartet prepare(const Pair &bra, const Pair &ket) {
  Quartet q;
  double sum = bra.exponent + ket.exponent, distance2 = 0.0;
  q.halfP = 0.5 / bra.exponent;
  q.halfQ = 0.5 / ket.exponent;
  q.halfSum = 0.5 / sum;
  q.shareP = bra.exponent / sum;
  q.shareQ = ket.exponent / sum;
#pragma unroll
  for (int i = 0; i < 3; i++) {
    double d = ket.centre[i] - bra.centre[i];
    distance2 += d * d;
    q.pa[i] = bra.offset[i];
    q.qc[i] = ket.offset[i];
    q.wp[i] = q.shareQ * d;
    q.wq[i] = -q.shareP * d;
  }
  double scale = 8.0 * PI * PI * sqrt(PI / sum) * q.halfP * q.halfQ * bra.weight * ket.weight;
  boys<L>(bra.exponent * q.shareQ * distance2, scale, q.boys);
  return q;
}

template <int A, int LC, int... J>
INLINE double contract(const Quartet &q, const double *density, std::integer_sequence<int, J...>) {
  return (... + (density[J] * vertical<A, component(LC, J), 0>(q)));
}

template <int LA, int LC, int... I>
INLINE void accumulate(const Quartet &q, const double *density, double *row, std::integer_sequence<int, I...>) {
  using Ket = std::make_integer_sequence<int, components(LC)>;
  ((row[I] += contract<component(LA, I), LC>(q, density, Ket{})), ...);
}

template <int LA, int LC>
__global__ void coulomb(const Pair *bras, int braCount, const Pair *kets, int ketCount,
                        const double *density, double threshold, double *matrix) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= braCount) return;
  Pair bra = bras[id];
  double row[components(LA)] = {};
  for (int k = blockIdx.y; k < ketCount; k += gridDim.y) {
    if (bra.bound * kets[k].bound < threshold) break;  // the kets come sorted by bound
    Quartet q = prepare<LA + LC>(bra, kets[k]);
    accumulate<LA, LC>(q, density + kets[k].first, row, std::make_integer_sequence<int, components(LA)>{});
  }
#pragma unroll
  for (int i = 0; i < components(LA); i++) atomicAdd(&matrix[bra.first + i], row[i]);
}

#define CLASS(LA, LC) \
  template __global__ void coulomb<LA, LC>(const Pair *, int, const Pair *, int, const double *, double, double *)

CLASS(1, 1);
CLASS(2, 2);
CLASS(3, 3);
CLASS(3, 4);
CLASS(4, 3);
