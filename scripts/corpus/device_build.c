// Usage: device_build PLATFORM FILE OPTIONS. Builds on the platform with that text in its name, and forces code
// generation. Exits 0 if it builds, 1 if the build fails, 2 if the platform or the file is missing.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char source[64 << 20], build_log[1 << 20];

int main(int argc, char** argv) {
  FILE* file = argc == 4 ? fopen(argv[2], "rb") : NULL;
  if (!file) return 2;
  size_t length = fread(source, 1, sizeof source - 1, file);
  setvbuf(stdout, NULL, _IONBF, 0);
  setenv("POCL_KERNEL_CACHE", "0", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);

  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = NULL;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint at = 0; at < count && at < 16 && !device; ++at) {
    char name[256] = "";
    clGetPlatformInfo(platforms[at], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strstr(name, argv[1])) clGetDeviceIDs(platforms[at], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  }
  if (!device) return 2;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const char* text = source;
  cl_program program = clCreateProgramWithSource(context, 1, &text, &length, NULL);

  cl_int status = clBuildProgram(program, 1, &device, argv[3], NULL, NULL);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof build_log, build_log, NULL);
  printf("%s\nclBuildProgram: %d\n", build_log, status);
  if (status) return 1;

  size_t size;
  status = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  printf("CL_PROGRAM_BINARY_SIZES: %d\n", status);
  return status != CL_SUCCESS;
}
