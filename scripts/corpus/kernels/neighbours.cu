// The K nearest neighbours of each query point, by brute force. One thread keeps one query's list in registers, and
// merges each batch of candidates into it with a sorting network.

#include <cuda_runtime.h>
#include <cfloat>
#include <cstdint>

constexpr int K = 32;
constexpr int DIMENSIONS = 8;
constexpr int BLOCK = 128;

enum class Metric { euclidean, manhattan, chebyshev, inner_product };

struct Point { float at[DIMENSIONS]; };
struct Neighbour { float distance; int32_t index; };

struct Cloud {
    const Point *points;
    const uint8_t *labels;
    int count;
};

template <Metric metric>
__device__ inline float distance_between(const Point &a, const Point &b)
{
    float sum = 0.0f;
#pragma unroll
    for (int d = 0; d < DIMENSIONS; d++) {
        float step = a.at[d] - b.at[d];
        if constexpr (metric == Metric::euclidean)
            sum = fmaf(step, step, sum);
        else if constexpr (metric == Metric::manhattan)
            sum += fabsf(step);
        else if constexpr (metric == Metric::chebyshev)
            sum = fmaxf(sum, fabsf(step));
        else
            sum -= a.at[d] * b.at[d];
    }
    return sum;
}

// Ties go to the lower index, so that the result does not depend on the order of the batches.
__device__ __forceinline__ bool is_nearer(const Neighbour &a, const Neighbour &b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.index < b.index);
}

__device__ __forceinline__ void order(Neighbour &low, Neighbour &high)
{
    if (is_nearer(high, low)) {
        Neighbour other = low;
        low = high;
        high = other;
    }
}

// Sorts a list that rises and then falls.
template <int N>
__device__ __forceinline__ void bitonic_merge(Neighbour *list)
{
    if constexpr (N > 1) {
#pragma unroll
        for (int i = 0; i < N / 2; i++)
            order(list[i], list[i + N / 2]);
        bitonic_merge<N / 2>(list);
        bitonic_merge<N / 2>(list + N / 2);
    }
}

template <int N>
__device__ __forceinline__ void bitonic_sort(Neighbour *list)
{
    if constexpr (N > 1) {
        bitonic_sort<N / 2>(list);
        bitonic_sort<N / 2>(list + N / 2);
#pragma unroll
        for (int i = 0; i < N / 2; i++)
            order(list[i], list[N - 1 - i]);
        bitonic_merge<N / 2>(list);
        bitonic_merge<N / 2>(list + N / 2);
    }
}

template <int N>
struct NearestList {
    Neighbour best[N];

    __device__ __forceinline__ void clear()
    {
#pragma unroll
        for (int i = 0; i < N; i++)
            best[i] = {FLT_MAX, -1};
    }

    __device__ __forceinline__ void add(Neighbour *batch)
    {
        bitonic_sort<N>(batch);
#pragma unroll
        for (int i = 0; i < N; i++)
            if (is_nearer(batch[N - 1 - i], best[i]))
                best[i] = batch[N - 1 - i];
        bitonic_merge<N>(best);
    }
};

template <Metric metric>
__global__ void find_neighbours(Cloud cloud, const Point *queries, int query_count, Neighbour *found)
{
    __shared__ Point tile[K];
    int q = blockIdx.x * blockDim.x + threadIdx.x;
    Point query = queries[min(q, query_count - 1)];

    NearestList<K> nearest;
    nearest.clear();
    for (int first = 0; first < cloud.count; first += K) {
        __syncthreads();
        for (int i = threadIdx.x; i < K; i += blockDim.x)
            tile[i] = cloud.points[min(first + i, cloud.count - 1)];
        __syncthreads();

        Neighbour batch[K];
#pragma unroll
        for (int i = 0; i < K; i++) {
            float distance = distance_between<metric>(query, tile[i]);
            batch[i] = {first + i < cloud.count ? distance : FLT_MAX, first + i};
        }
        nearest.add(batch);
    }
    if (q >= query_count)
        return;
#pragma unroll
    for (int i = 0; i < K; i++)
        found[i * query_count + q] = nearest.best[i];
}

// Nearer neighbours have more say.
__global__ void vote(Cloud cloud, const Neighbour *found, int query_count, uint8_t *labels)
{
    int q = blockIdx.x * blockDim.x + threadIdx.x;
    if (q >= query_count)
        return;
    float votes[16] = {};
    for (int i = 0; i < K; i++) {
        Neighbour neighbour = found[i * query_count + q];
        if (neighbour.index >= 0 && neighbour.index < cloud.count)
            votes[cloud.labels[neighbour.index] & 15] += 1.0f / (1e-6f + neighbour.distance);
    }
    int winner = 0;
    for (int label = 1; label < 16; label++)
        if (votes[label] > votes[winner])
            winner = label;
    labels[q] = winner;
}

__global__ void standardise(Point *points, int count, Point mean, Point deviation)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    for (int d = 0; d < DIMENSIONS; d++)
        points[i].at[d] = (points[i].at[d] - mean.at[d]) / fmaxf(deviation.at[d], 1e-12f);
}

cudaError_t classify(Cloud cloud, Point *queries, int count, Metric metric, Point mean, Point deviation,
                     Neighbour *scratch, uint8_t *labels)
{
    int blocks = (count + BLOCK - 1) / BLOCK;
    standardise<<<blocks, BLOCK>>>(queries, count, mean, deviation);
    switch (metric) {
    case Metric::euclidean:
        find_neighbours<Metric::euclidean><<<blocks, BLOCK>>>(cloud, queries, count, scratch);
        break;
    case Metric::manhattan:
        find_neighbours<Metric::manhattan><<<blocks, BLOCK>>>(cloud, queries, count, scratch);
        break;
    case Metric::chebyshev:
        find_neighbours<Metric::chebyshev><<<blocks, BLOCK>>>(cloud, queries, count, scratch);
        break;
    case Metric::inner_product:
        find_neighbours<Metric::inner_product><<<blocks, BLOCK>>>(cloud, queries, count, scratch);
        break;
    }
    vote<<<blocks, BLOCK>>>(cloud, scratch, count, labels);
    return cudaGetLastError();
}
