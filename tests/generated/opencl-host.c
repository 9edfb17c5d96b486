// Runs the kernel in the file argv[1] on the first OpenCL device: two groups of argv[2] lanes, with the buffers on
// standard input. Writes the buffers back.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static char text[1 << 20];
  static unsigned buffers[3][1024];
  const char *source = text;
  size_t lanes = atoi(argv[argc - 1]), all = 2 * lanes;
  if (!fread(text, 1, sizeof text - 1, fopen(argv[1], "r")) || !fread(buffers, sizeof buffers, 1, stdin)) return 1;
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "-w", NULL, NULL)) return 1;
  cl_kernel kernel = clCreateKernel(program, "run", NULL);
  cl_mem memories[3];
  for (int k = 0; k < 3; k++) {
    memories[k] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof buffers[k], buffers[k], NULL);
    clSetKernelArg(kernel, k, sizeof(cl_mem), &memories[k]);
  }
  if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, &lanes, 0, NULL, NULL)) return 1;
  for (int k = 0; k < 3; k++) clEnqueueReadBuffer(queue, memories[k], CL_TRUE, 0, sizeof buffers[k], buffers[k], 0, NULL, NULL);
  return !fwrite(buffers, sizeof buffers, 1, stdout);
}
