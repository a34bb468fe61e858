// A ray marcher whose scene is a type: shapes are combined by templates, so that nothing is virtual.

#include <cuda_runtime.h>

struct V { float x, y, z; };

__device__ inline V operator+(V a, V b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ inline V operator-(V a, V b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ inline V operator*(V a, float s) { return {a.x * s, a.y * s, a.z * s}; }
__device__ inline float dot(V a, V b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ inline float length(V a) { return sqrtf(dot(a, a)); }
__device__ inline V unit(V a) { return a * (1.0f / length(a)); }

struct Style { float blend, bend, shrink, spread; };

struct Twig {
    float radius, height;

    __device__ __forceinline__ float distance(V p, const Style &) const
    {
        p.y -= fminf(fmaxf(p.y, 0.0f), height);
        return length(p) - radius;
    }
};

template <class Shape, int Side>
struct Turned {
    Shape shape;

    __device__ __forceinline__ float distance(V p, const Style &style) const
    {
        float angle = Side * style.spread + style.bend * p.y;
        float c = cosf(angle), s = sinf(angle);
        V q = {p.z, c * (p.y - 1.0f) + s * p.x, c * p.x - s * (p.y - 1.0f)};
        return shape.distance(q * (1.0f / style.shrink), style) * style.shrink;
    }
};

__device__ inline float blend(float a, float b, float reach)
{
    if (fabsf(a - b) >= reach)
        return fminf(a, b);
    float h = 0.5f + 0.5f * (b - a) / reach;
    return b + (a - b) * h - reach * h * (1.0f - h);
}

template <class Shape>
struct Fork {
    Shape crown;
    Twig stem;

    __device__ __forceinline__ float distance(V p, const Style &style) const
    {
        float left = Turned<Shape, -1>{crown}.distance(p, style);
        float right = Turned<Shape, 1>{crown}.distance(p, style);
        return blend(stem.distance(p, style), fminf(left, right), style.blend);
    }
};

template <int Depth> struct Grown { using type = Fork<typename Grown<Depth - 1>::type>; };
template <> struct Grown<0> { using type = Twig; };

constexpr int BRANCHINGS = 4;
using Tree = Grown<BRANCHINGS>::type;

struct Scene {
    Tree tree;
    Style style;
    V sun;

    __device__ __forceinline__ float distance(V p) const { return fminf(p.y, tree.distance(p, style)); }

    __device__ __forceinline__ V normal(V p) const
    {
        const float e = 1e-3f, here = distance(p);
        return unit({distance(p + V{e, 0, 0}) - here, distance(p + V{0, e, 0}) - here, distance(p + V{0, 0, e}) - here});
    }

    __device__ __forceinline__ float march(V from, V direction, float reach) const
    {
        float t = 0.02f;
        for (int step = 0; step < 200 && t < reach; step++) {
            float d = distance(from + direction * t);
            if (d < 1e-4f * t)
                return t;
            t += d;
        }
        return -1.0f;
    }

    __device__ __forceinline__ float openness(V p, V n) const
    {
        float hidden = 0.0f;
#pragma unroll
        for (int i = 1; i <= 4; i++)
            hidden += (0.05f * i - distance(p + n * (0.05f * i))) / (1 << i);
        return __saturatef(1.0f - 8.0f * hidden);
    }
};

__global__ void render(Scene scene, V eye, int width, int height, uchar4 *image)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    V ray = unit({(x - 0.5f * width) / height, 0.5f - (float)y / height, 1.0f});
    V colour = V{0.5f, 0.7f, 0.9f} - V{0.4f, 0.3f, 0.1f} * ray.y;
    float t = scene.march(eye, ray, 50.0f);
    if (t > 0.0f) {
        V p = eye + ray * t, n = scene.normal(p);
        float light = scene.march(p, scene.sun, 10.0f) > 0.0f ? 0.0f : fmaxf(dot(n, scene.sun), 0.0f);
        colour = V{0.5f, 0.4f, 0.3f} * (light + 0.3f * scene.openness(p, n));
    }
    auto encode = [](float v) { return (unsigned char)(255.0f * __powf(__saturatef(v), 0.4545f)); };
    image[y * width + x] = {encode(colour.x), encode(colour.y), encode(colour.z), 255};
}
