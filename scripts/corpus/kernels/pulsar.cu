// Coherent dedispersion of pulsar data: each thread transforms one block in registers,
// multiplies it by the chirp of the interstellar medium, and transforms it back.

#include <cuda_runtime.h>
#include <type_traits>
#include <utility>

namespace dsp {

constexpr int BLOCK = 256;

template <class F, int... I>
__device__ __forceinline__ void for_each_in(F &&f, std::integer_sequence<int, I...>)
{
    (f(std::integral_constant<int, I>{}), ...);
}

template <int N, class F>
__device__ __forceinline__ void static_for(F &&f)
{
    for_each_in(f, std::make_integer_sequence<int, N>{});
}

struct Complex {
    float re, im;
};

__device__ inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
__device__ inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
__device__ inline Complex operator*(Complex a, Complex b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ inline Complex conjugate(Complex a) { return {a.re, -a.im}; }

__constant__ Complex twiddles[BLOCK];

template <int N, int Stride, bool Inverse>
struct Transform {
    __device__ __forceinline__ static void run(const Complex *in, Complex *out)
    {
        Transform<N / 2, 2 * Stride, Inverse>::run(in, out);
        Transform<N / 2, 2 * Stride, Inverse>::run(in + Stride, out + N / 2);
        static_for<N / 2>([&](auto k) {
            constexpr int at = decltype(k)::value;
            Complex w = twiddles[at * Stride];
            Complex even = out[at], odd = out[at + N / 2] * (Inverse ? conjugate(w) : w);
            out[at] = even + odd;
            out[at + N / 2] = even - odd;
        });
    }
};

template <int Stride, bool Inverse>
struct Transform<1, Stride, Inverse> {
    __device__ __forceinline__ static void run(const Complex *in, Complex *out) { *out = *in; }
};

struct Band {
    float centre_mhz, width_mhz, dispersion;
    int overlap;
};

__device__ inline Complex chirp(const Band &band, int bin)
{
    float f = band.width_mhz * (bin < BLOCK / 2 ? bin : bin - BLOCK) / BLOCK;
    float turns = 4.148808e9f * band.dispersion * f * f / (band.centre_mhz * band.centre_mhz * (band.centre_mhz + f));
    Complex c;
#ifdef __CUDA_ARCH__
    __sincosf(6.2831853f * (turns - floorf(turns)), &c.im, &c.re);
#else
    c = {1.0f, 0.0f};
#endif
    return c;
}

__device__ inline Complex unpack(char2 sample, float scale)
{
    return {(sample.x + 0.5f) * scale, (sample.y + 0.5f) * scale};
}

}  // namespace dsp

using namespace dsp;

__global__ void dedisperse(const char2 *voltages, const Band *bands, float scale, int blocks, float *power)
{
    int block = blockIdx.x * blockDim.x + threadIdx.x;
    if (block >= blocks)
        return;
    const Band band = bands[blockIdx.y];
    const int first = (blockIdx.y * blocks + block) * (BLOCK - band.overlap);

    Complex samples[BLOCK], spectrum[BLOCK];
    static_for<BLOCK>([&](auto i) { samples[decltype(i)::value] = unpack(voltages[first + decltype(i)::value], scale); });
    Transform<BLOCK, 1, false>::run(samples, spectrum);
    static_for<BLOCK>([&](auto i) {
        constexpr int bin = decltype(i)::value;
        spectrum[bin] = spectrum[bin] * chirp(band, bin);
    });
    Transform<BLOCK, 1, true>::run(spectrum, samples);
    static_for<BLOCK>([&](auto i) {
        constexpr int at = decltype(i)::value;
        if (at >= band.overlap)
            power[first + at] = samples[at].re * samples[at].re + samples[at].im * samples[at].im;
    });
}

__global__ void fold(const float *power, int count, double turns_per_sample, int bins, float *profile, int *hits)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    double phase = i * turns_per_sample;
    int bin = (int)((phase - floor(phase)) * bins);
    atomicAdd(&profile[bin], power[i]);
    atomicAdd(&hits[bin], 1);
}
