// An OpenCL program to capture. Usage: capture-host PLATFORM STEP...
//   load LIBRARY | options TEXT | header NAME FILE | build FILE | build-in-threads FILE | compile FILE | link OPTIONS |
//   binary | launch KERNEL GLOBAL LOCAL | no-wait | fork
// It goes on after a failed step, and prints the status of each.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { most = 16 };

static const char *platform_name, *options = "", *header_names[most];
static cl_device_id device;
static cl_context context;
static cl_program program, headers[most], compiled[most];
static int waits = 1;
static cl_uint header_count, compiled_count;

static void open_device(void) {
  cl_platform_id platforms[most];
  cl_uint count = 0;
  clGetPlatformIDs(most, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strstr(name, platform_name)) clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  }
  cl_int status = CL_DEVICE_NOT_FOUND;
  if (device) context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  if (context) return;
  printf("context: %d\n", status);
  exit(1);
}

static cl_program program_from(const char* file) {
  if (!context) open_device();
  char text[1 << 16];
  FILE* stream = fopen(file, "rb");
  if (!stream) exit(2);
  const size_t length = fread(text, 1, sizeof text, stream);
  fclose(stream);
  const char* halves[] = {text, text + length / 2};
  const size_t lengths[] = {length / 2, length - length / 2};
  return clCreateProgramWithSource(context, 2, halves, lengths, NULL);
}

static void CL_CALLBACK on_built(cl_program built, void* text) { printf("%s\n", built ? (char*)text : ""); }

static void* build_in_thread(void* own_program) {
  clBuildProgram(own_program, 0, NULL, options, on_built, "called back");
  return NULL;
}

static cl_int build_in_threads(const char* file) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) pthread_create(&threads[i], NULL, build_in_thread, program_from(file));
  for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
  return CL_SUCCESS;
}

// The kernel takes a buffer, and may take local memory and an int.
static cl_int launch(const char* name, size_t global, size_t local) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  if (!kernel) return status;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
  const cl_int zero = 0;
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, 256, NULL);
  clSetKernelArg(kernel, 2, sizeof zero, &zero);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_event never = waits ? NULL : clCreateUserEvent(context, NULL);
  status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, !waits, waits ? NULL : &never, NULL);
  return status == CL_SUCCESS && waits ? clFinish(queue) : status;
}

// Takes the step at `*words`, and moves past it.
static cl_int take_step(char*** words) {
#define NEXT (*(*words)++)
  const char* step = NEXT;
  cl_int status = CL_SUCCESS;
  size_t size = 0;
  if (!strcmp(step, "load")) {
    status = dlopen(NEXT, RTLD_LAZY | RTLD_GLOBAL) ? 0 : -1;
  } else if (!strcmp(step, "options")) {
    options = NEXT;
  } else if (!strcmp(step, "header")) {
    header_names[header_count] = NEXT;
    headers[header_count++] = program_from(NEXT);
  } else if (!strcmp(step, "build")) {
    program = program_from(NEXT);
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
  } else if (!strcmp(step, "build-in-threads")) {
    status = build_in_threads(NEXT);
  } else if (!strcmp(step, "compile")) {
    program = compiled[compiled_count++] = program_from(NEXT);
    status = clCompileProgram(program, 1, &device, options, header_count, header_count ? headers : NULL,
                              header_count ? header_names : NULL, NULL, NULL);
  } else if (!strcmp(step, "link")) {
    program = clLinkProgram(context, 1, &device, NEXT, compiled_count, compiled, NULL, NULL, &status);
  } else if (!strcmp(step, "binary")) {
    status = clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  } else if (!strcmp(step, "launch")) {
    const char* name = NEXT;
    size = strtoul(NEXT, NULL, 10);
    status = launch(name, size, strtoul(NEXT, NULL, 10));
  } else if (!strcmp(step, "no-wait")) {
    waits = 0;
  } else if (!strcmp(step, "fork") && fork() != 0) {
    wait(NULL);
    exit(0);
  }
  return status;
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  setvbuf(stdout, NULL, _IONBF, 0);
  platform_name = argv[1];
  for (char** words = argv + 2; *words;) {
    const char* step = *words;
    printf("%s: %d\n", step, take_step(&words));
  }
  return 0;
}
