// Bundle adjustment for a rig of fisheye cameras with a rolling shutter.
// One thread = one observation; the Jacobian comes from forward-mode differentiation.

#include <cuda_runtime.h>

constexpr int POSE = 6, MOTION = 6, LENS = 12, POINT = 3;
constexpr int UNKNOWNS = POSE + MOTION + LENS + POINT;
constexpr int SHUTTER_STEPS = 8;

template <int N>
struct Jet {
    double value;
    double slope[N];

    __device__ __forceinline__ Jet() {}
    __device__ __forceinline__ Jet(double v, int unknown = -1) : value(v)
    {
#pragma unroll
        for (int i = 0; i < N; i++)
            slope[i] = i == unknown;
    }

    // The chain rule for a function of two arguments.
    __device__ __forceinline__ static Jet combine(double v, double da, const Jet &a, double db, const Jet &b)
    {
        Jet r;
        r.value = v;
#pragma unroll
        for (int i = 0; i < N; i++)
            r.slope[i] = da * a.slope[i] + db * b.slope[i];
        return r;
    }

    __device__ __forceinline__ Jet apply(double v, double d) const
    {
        Jet r;
        r.value = v;
#pragma unroll
        for (int i = 0; i < N; i++)
            r.slope[i] = d * slope[i];
        return r;
    }

    __device__ __forceinline__ Jet operator+(const Jet &b) const { return combine(value + b.value, 1, *this, 1, b); }
    __device__ __forceinline__ Jet operator-(const Jet &b) const { return combine(value - b.value, 1, *this, -1, b); }
    __device__ __forceinline__ Jet operator*(const Jet &b) const { return combine(value * b.value, b.value, *this, value, b); }
    __device__ __forceinline__ Jet operator/(const Jet &b) const
    {
        double q = value / b.value;
        return combine(q, 1 / b.value, *this, -q / b.value, b);
    }
    __device__ __forceinline__ Jet root() const { double r = sqrt(value); return apply(r, 0.5 / r); }
    __device__ __forceinline__ Jet sine() const { return apply(sin(value), cos(value)); }
    __device__ __forceinline__ Jet cosine() const { return apply(cos(value), -sin(value)); }
    __device__ __forceinline__ Jet angle() const { return apply(atan(value), 1 / (1 + value * value)); }
};

template <class T>
struct Vector {
    T x, y, z;

    __device__ __forceinline__ Vector operator+(const Vector &b) const { return {x + b.x, y + b.y, z + b.z}; }
    __device__ __forceinline__ Vector operator*(const T &s) const { return {x * s, y * s, z * s}; }
    __device__ __forceinline__ T dot(const Vector &b) const { return x * b.x + y * b.y + z * b.z; }
    __device__ __forceinline__ Vector cross(const Vector &b) const
    {
        return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
    }

    // Turns p about this axis, by an angle that is its length.
    __device__ __forceinline__ Vector rotate(const Vector &p) const
    {
        T square = dot(*this);
        if (square.value < 1e-16)
            return p + cross(p);
        T theta = square.root();
        Vector axis = *this * (T(1) / theta);
        T c = theta.cosine();
        return p * c + axis.cross(p) * theta.sine() + axis * (axis.dot(p) * (T(1) - c));
    }
};

template <class T>
struct Camera {
    Vector<T> rotation, position, spin, velocity;
    T fx, fy, cx, cy, radial[6], tangential[2];

    __device__ __forceinline__ void project(const Vector<T> &point, const T &time, T &u, T &v) const
    {
        Vector<T> p = (spin * time).rotate(rotation.rotate(point)) + position + velocity * time;
        T x = p.x / p.z, y = p.y / p.z;
        T r = (x * x + y * y).root();
        T theta = r.angle(), theta2 = theta * theta, series = radial[5];
#pragma unroll
        for (int k = 4; k >= 0; k--)
            series = series * theta2 + radial[k];
        T scale = theta * (T(1) + series * theta2) / r;
        x = x * scale;
        y = y * scale;
        T r2 = x * x + y * y, xy = T(2) * x * y;
        u = fx * (x + tangential[0] * xy + tangential[1] * (r2 + T(2) * x * x)) + cx;
        v = fy * (y + tangential[1] * xy + tangential[0] * (r2 + T(2) * y * y)) + cy;
    }
};

struct Observation { int camera, point; double u, v, weight; };

using Number = Jet<UNKNOWNS>;

__device__ inline Vector<Number> vector_at(const double *values, int first)
{
    return {Number(values[0], first), Number(values[1], first + 1), Number(values[2], first + 2)};
}

// The row decides when the point was exposed, and that moves the row.
template <int Steps, class T>
__device__ __forceinline__ void settle(const Camera<T> &camera, const Vector<T> &point, double line_time, T &u, T &v)
{
    camera.project(point, (v - camera.cy) * T(line_time), u, v);
    if constexpr (Steps > 1)
        settle<Steps - 1>(camera, point, line_time, u, v);
}

__global__ void linearise(const Observation *observations, const double *cameras, const double *points,
                          double line_time, int count, double *residuals, double *jacobian)
{
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= count)
        return;
    Observation seen = observations[n];
    const double *c = cameras + (POSE + MOTION + LENS) * seen.camera;

    Camera<Number> camera;
    camera.rotation = vector_at(c, 0);
    camera.position = vector_at(c + 3, 3);
    camera.spin = vector_at(c + 6, 6);
    camera.velocity = vector_at(c + 9, 9);
    camera.fx = Number(c[12], 12);
    camera.fy = Number(c[13], 13);
    camera.cx = Number(c[14], 14);
    camera.cy = Number(c[15], 15);
#pragma unroll
    for (int k = 0; k < 6; k++)
        camera.radial[k] = Number(c[16 + k], 16 + k);
    camera.tangential[0] = Number(c[22], 22);
    camera.tangential[1] = Number(c[23], 23);
    Vector<Number> point = vector_at(points + POINT * seen.point, UNKNOWNS - POINT);

    Number u(seen.u), v(seen.v);
    settle<SHUTTER_STEPS>(camera, point, line_time, u, v);

    residuals[2 * n] = seen.weight * (u.value - seen.u);
    residuals[2 * n + 1] = seen.weight * (v.value - seen.v);
#pragma unroll
    for (int i = 0; i < UNKNOWNS; i++) {
        jacobian[(2 * i) * count + n] = seen.weight * u.slope[i];
        jacobian[(2 * i + 1) * count + n] = seen.weight * v.slope[i];
    }
}

// Huber's loss, as a weight for the next round.
__global__ void reweigh(Observation *observations, const double *residuals, double threshold, int count)
{
    int n = blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= count)
        return;
    double error = hypot(residuals[2 * n], residuals[2 * n + 1]) / observations[n].weight;
    observations[n].weight = error <= threshold ? 1.0 : sqrt(threshold / error);
}
