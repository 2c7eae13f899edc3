// Primary contexts, and each thread's stack of current ones.
#include "driver/queue.h"

enum { MAX_STACK = 64 };

static Context contexts[MAX_DEVICES];
static _Thread_local Context *stack[MAX_STACK];
static _Thread_local int stack_size;

Context *current_context(void) { return stack_size ? stack[stack_size - 1] : NULL; }
Context *device_context(int device) { return &contexts[device]; }

static bool is_context(const Context *context) {
  for (int device = 0; device < MAX_DEVICES; device++)
    if (context == &contexts[device]) return true;
  return false;
}

CUresult check_context(const Context *context) {
  if (!is_context(context)) return CUDA_ERROR_INVALID_CONTEXT;
  return context->references ? context->error : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static CUresult retain(CUcontext *result, CUdevice device) {
  if (check_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  if (!result) return CUDA_ERROR_INVALID_VALUE;
  Context *context = *result = &contexts[device];
  context->device = device;
  if (!context->legacy_stream) context->legacy_stream = stream_create(context, true);
  if (!context->legacy_stream) return CUDA_ERROR_OUT_OF_MEMORY;
  context->references++;
  return CUDA_SUCCESS;
}

// The last release drops the queued work and everything that the context owns, its error too.
static CUresult release(CUdevice device) {
  if (check_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  Context *context = &contexts[device];
  if (!context->references) return CUDA_ERROR_INVALID_CONTEXT;
  if (--context->references) return CUDA_SUCCESS;
  context->error = CUDA_ERROR_CONTEXT_IS_DESTROYED;
  context_drain(context);
  handles_destroy_all(context);
  allocations_free_all(device);
  context->error = CUDA_SUCCESS;
  return CUDA_SUCCESS;
}

static CUresult get_current(CUcontext *context) {
  if (!context) return CUDA_ERROR_INVALID_VALUE;
  *context = current_context();
  return CUDA_SUCCESS;
}

static CUresult push(Context *context) {
  if (!is_context(context)) return CUDA_ERROR_INVALID_CONTEXT;
  if (stack_size == MAX_STACK) return CUDA_ERROR_OUT_OF_MEMORY;
  stack[stack_size++] = context;
  return CUDA_SUCCESS;
}

static CUresult pop(CUcontext *context) {
  if (!stack_size) return CUDA_ERROR_INVALID_CONTEXT;
  stack_size--;
  if (context) *context = stack[stack_size];
  return CUDA_SUCCESS;
}

static CUresult set_current(Context *context) {
  if (context && !is_context(context)) return CUDA_ERROR_INVALID_CONTEXT;
  if (stack_size) stack_size--;
  return context ? push(context) : CUDA_SUCCESS;
}

static CUresult get_device(CUdevice *device) {
  if (!device) return CUDA_ERROR_INVALID_VALUE;
  *device = current_context()->device;
  return CUDA_SUCCESS;
}

static CUresult synchronise(Context *context) {
  counters.synchronises++;
  context_drain(context);
  return context->error;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  return GUARDED(NEEDS_INITIALISATION, retain(pctx, dev));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return GUARDED(NEEDS_INITIALISATION, release(dev));
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
  return GUARDED(NEEDS_INITIALISATION, get_current(pctx));
}

CUresult cuCtxSetCurrent(CUcontext ctx) { return GUARDED(NEEDS_INITIALISATION, set_current(ctx)); }

CUresult cuCtxPushCurrent(CUcontext ctx) { return GUARDED(NEEDS_INITIALISATION, push(ctx)); }
CUresult cuCtxPopCurrent(CUcontext *pctx) { return GUARDED(NEEDS_INITIALISATION, pop(pctx)); }
CUresult cuCtxGetDevice(CUdevice *device) { return GUARDED(NEEDS_CONTEXT, get_device(device)); }

CUresult cuCtxSynchronize(void) {
  return GUARDED(NEEDS_USABLE_CONTEXT, synchronise(current_context()));
}
