// What the stand-in's tests share: a fresh context for each test, NVRTC, and short driver calls.
#ifndef STAND_IN_HARNESS_H
#define STAND_IN_HARNESS_H

#include "stand_in.h"

#include <cuda.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SUCCEEDS(call) assert_int_equal(call, CUDA_SUCCESS)
#define SOURCE(...) #__VA_ARGS__
#define ON_DEVICE(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)

// Sets the device of the tests that follow. Device 0 is sm_75, and device 1 is sm_90.
void choose_device(int device);

int open_context(void **state);

// Fails the test if it left a fault that it did not expect.
int close_context(void **state);

// Checks that the next fault holds these words.
void expect_fault(const char *words);

// Returns a CUBIN for the caller to free. KERNEL in the source introduces a kernel.
char *compile(const char *source, int architecture);
CUmodule load(const char *source);
CUfunction kernel_of(CUmodule module, const char *name);

CUdeviceptr allocate(size_t size);
CUdeviceptr upload(const void *data, size_t size);
void download(void *data, CUdeviceptr address, size_t size);
CUstream new_stream(void);
CUevent record(CUstream stream);
CUmemoryPool new_pool(void);

// Queues a kernel that takes an output and an input.
void launch(CUfunction kernel, unsigned blocks, unsigned threads, CUstream stream,
            CUdeviceptr output, CUdeviceptr input);

// The same pseudo-random bits on every run.
uint64_t random_bits(void);

#endif
