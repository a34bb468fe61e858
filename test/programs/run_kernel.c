// run-kernel FILE OPTIONS KERNEL: runs it on PoCL, over the numbers 0 to 15, and prints what they have become.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = NULL;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strstr(name, "Portable")) clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  }
  static char text[1 << 16];
  const char* source = text;
  FILE* file = fopen(argv[1], "rb");
  if (!device || !file || !fread(text, 1, sizeof text - 1, file)) return 2;

  cl_uint numbers[16];
  const size_t size = 16;
  for (cl_uint i = 0; i < size; ++i) numbers[i] = i;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, argv[2], NULL, NULL) != CL_SUCCESS) return 1;
  cl_kernel kernel = clCreateKernel(program, argv[3], NULL);
  if (!kernel || clSetKernelArg(kernel, 0, sizeof buffer, &buffer) != CL_SUCCESS) return 1;
  if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL) != CL_SUCCESS) return 1;
  if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL) != CL_SUCCESS) return 1;
  for (size_t i = 0; i < size; ++i) printf("%u ", numbers[i]);
  return 0;
}
