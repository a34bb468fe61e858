// clshrink reduce hip-crash.hip --command 'hipcc --offload-arch=gfx1032 -O2 -std=c++17 -c {options} {}'
// An ordinary use of rocPRIM. The instruction that this GPU lacks comes from deep inside that library's headers.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <rocprim/rocprim.hpp>

template <class T> T sum(const T *prices, size_t count) {
  T *result, total;
  void *scratch = nullptr;
  size_t bytes = 0;
  (void)hipMalloc(&result, sizeof(T));
  (void)rocprim::reduce(scratch, bytes, prices, result, count, rocprim::plus<T>());
  (void)hipMalloc(&scratch, bytes);
  (void)rocprim::reduce(scratch, bytes, prices, result, count, rocprim::plus<T>());
  (void)hipMemcpy(&total, result, sizeof(T), hipMemcpyDeviceToHost);
  return total;
}

int main() {
  float *prices;
  (void)hipMalloc(&prices, 4096 * sizeof(float));
  (void)hipMemset(prices, 0, 4096 * sizeof(float));
  std::printf("%g\n", sum(prices, 4096));
}
