// A Windows program to capture. Usage: host.exe FILE OPTIONS KERNEL [DLL...]
// It loads the DLLs, and runs the kernel in four work-groups of eight, on two buffers.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

static void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  printf("status %d\n", status);
  exit(1);
}

int main(int argc, char** argv) {
  static char text[1 << 16];
  const char* source = text;
  FILE* file = argc < 4 ? NULL : fopen(argv[1], "rb");
  if (!file || !fread(text, 1, sizeof text - 1, file)) return 2;
  for (int at = 4; at < argc; ++at)
    if (!LoadLibraryA(argv[at])) return 2;

  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(16, platforms, &count));
  for (cl_uint i = 0; i < count; ++i) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strstr(name, "Portable") || strstr(name, "Fake"))
      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  }
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, argv[2], NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, argv[3], NULL);

  const size_t global = 32, local = 8;
  cl_uint numbers[32];
  for (cl_uint i = 0; i < global; ++i) numbers[i] = 7000 + i;
  for (cl_uint index = 0; index < 2; ++index) {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    check(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
  }
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  check(clFinish(queue));
  return 0;
}
