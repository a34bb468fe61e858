// clshrink reduce cuda-crash.cu --command 'nvcc -arch=sm_90a -cubin {options} {}'
// A pointer is either into this block's shared memory or into another block's, and is read after the two ways meet.
#include <cooperative_groups.h>

#include <cstdio>

template <class Index> struct Job {
  Index *out;
  int count;
};

template <class Index, class Score> __device__ __forceinline__ void fill(Job<Index> job, const Score *score) {
  for (int i = threadIdx.x; i < job.count; i += blockDim.x) job.out[i] = score[i] > 0 ? i : -1;
}

template <int slots, class Index, class Score>
__global__ void __cluster_dims__(1, 8, 1) pick(const Score *score, const Index *page, Index *result, int count, int leader) {
  __shared__ Index chosen[slots];
  Job<Index> job{chosen, count};
  if (count <= slots) {
    if (blockIdx.y == leader) fill(job, score);
  } else {
    auto cluster = cooperative_groups::this_cluster();
    job.out = cluster.map_shared_rank(chosen, leader);
    fill(job, score + blockIdx.y);
    cluster.sync();
  }
  if (blockIdx.y != leader) return;
  __syncthreads();
  for (int i = threadIdx.x; i < slots; i += blockDim.x) result[i] = page[job.out[i]];
}

int main() {
  float *score;
  int *page, *result;
  cudaMalloc(&score, 4096 * sizeof(float));
  cudaMalloc(&page, 4096 * sizeof(int));
  cudaMalloc(&result, 512 * sizeof(int));
  pick<512><<<dim3(1, 8), 256>>>(score, page, result, 4000, 0);
  std::printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
