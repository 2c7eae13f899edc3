// The driver's calls that allocate, free and look up device memory. Bytes count against the
// device's capacity from the call that allocates them to the call that frees them.
#include "driver/queue.h"

#include <inttypes.h>

// It holds an address, since the allocation may be gone by the time that it runs.
typedef struct {
  Operation operation;
  CUdeviceptr address;
} PoolOperation;

static Allocation *unfreed_allocation(CUdeviceptr address, size_t size) {
  Allocation *allocation = allocation_near(address);
  if (!allocation || allocation->retired) return NULL;
  return allocation_holds(allocation, address, size) ? allocation : NULL;
}

Allocation *live_allocation(CUdeviceptr address, size_t size, int device) {
  Allocation *allocation = unfreed_allocation(address, size);
  return allocation && allocation->device == device ? allocation : NULL;
}

static uint64_t free_bytes(const Context *context) {
  return context->live_bytes < device_capacity ? device_capacity - context->live_bytes : 0;
}

static CUresult allocate(CUdeviceptr *address, size_t size, Origin origin) {
  Context *context = current_context();
  if (!address || !size) return CUDA_ERROR_INVALID_VALUE;
  if (size > free_bytes(context) || size > MAX_ALLOCATION) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = allocation_create(context->device, size, origin)->address;
  context->live_bytes += size;
  counters.live_bytes += size;
  counters.allocations++;
  return CUDA_SUCCESS;
}

static void retire(Allocation *allocation) {
  allocation->retired = true;
  device_context(allocation->device)->live_bytes -= allocation->size;
  counters.live_bytes -= allocation->size;
}

static Allocation *freeable(CUdeviceptr address) {
  Allocation *allocation = live_allocation(address, 1, current_context()->device);
  return allocation && allocation->address == address && allocation->origin != FROM_MODULE
             ? allocation
             : NULL;
}

// The header says only that this may synchronise, so it does not.
static CUresult free_now(CUdeviceptr address) {
  Allocation *allocation = freeable(address);
  if (!allocation) return address ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
  retire(allocation);
  allocation_destroy(allocation);
  return CUDA_SUCCESS;
}

static void free_if_on(Allocation *allocation, int device) {
  if (allocation->device != device) return;
  if (!allocation->retired) retire(allocation);
  allocation_destroy(allocation);
}

void allocations_free_all(int device) { allocations_visit(free_if_on, device); }

static Allocation *subject_of(const Operation *operation) {
  return allocation_near(((const PoolOperation *)operation)->address);
}

static void submit(Stream *stream, Operation operation, CUdeviceptr address) {
  PoolOperation *queued = zeroed(sizeof *queued);
  *queued = (PoolOperation){operation, address};
  stream_submit(stream, &queued->operation);
}

static CUresult run_allocation(Operation *operation, const Actor *actor) {
  Allocation *allocation = subject_of(operation);
  if (!allocation) return CUDA_SUCCESS;
  allocation->pending = false;
  history_write(&allocation->history, actor);
  return CUDA_SUCCESS;
}

static CUresult run_free(Operation *operation, const Actor *actor) {
  Allocation *allocation = subject_of(operation);
  const char *problem = allocation->pending ? "races with its allocation on another stream"
                                            : history_write(&allocation->history, actor);
  if (!problem) return CUDA_SUCCESS;
  record_fault("cuMemFreeAsync: the free of 0x%" PRIx64 " %s", allocation->address, problem);
  return CUDA_ERROR_ILLEGAL_ADDRESS;
}

static void finish_free(Operation *operation, Stream *stream) {
  (void)stream;
  allocation_destroy(subject_of(operation));
}

// A pool keeps no memory back, so it is no more than the context of its device.
static Context *pool_context(CUmemoryPool pool) { return handle_object(pool, HANDLE_POOL, NULL); }

static CUresult allocate_in_order(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                  Stream *stream) {
  if (!stream) return CUDA_ERROR_INVALID_HANDLE;
  if (pool_context(pool) != stream->context) return CUDA_ERROR_INVALID_VALUE;
  CUresult status = allocate(address, size, FROM_POOL);
  if (status) return status;
  allocation_near(*address)->pending = true;
  submit(stream, (Operation){.run = run_allocation}, *address);
  return CUDA_SUCCESS;
}

static CUresult free_in_order(CUdeviceptr address, Stream *stream) {
  Allocation *allocation = freeable(address);
  if (!stream) return CUDA_ERROR_INVALID_HANDLE;
  if (!allocation) return CUDA_ERROR_INVALID_VALUE;
  retire(allocation);
  submit(stream, (Operation){.run = run_free, .finish = finish_free}, address);
  return CUDA_SUCCESS;
}

static CUresult create_pool(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  static const unsigned char zeros[sizeof properties->reserved];
  if (!pool || !properties || properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
      properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE ||
      check_device(properties->location.id) || properties->win32SecurityAttributes ||
      memcmp(properties->reserved, zeros, sizeof zeros) != 0)
    return CUDA_ERROR_INVALID_VALUE;
  *pool = handle_create(HANDLE_POOL, NULL, device_context(properties->location.id), NULL);
  return CUDA_SUCCESS;
}

static CUresult check_pool(CUmemoryPool pool) {
  return pool_context(pool) ? pool_context(pool)->error : CUDA_ERROR_INVALID_VALUE;
}

static CUresult set_pool_attribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                                   const void *value) {
  bool is_setting = attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
                    attribute <= CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
  return is_setting && value ? check_pool(pool) : CUDA_ERROR_INVALID_VALUE;
}

static CUresult get_usage(size_t *available, size_t *total) {
  if (available) *available = free_bytes(current_context());
  if (total) *total = device_capacity;
  return CUDA_SUCCESS;
}

static CUresult get_pointer_attribute(void *value, CUpointer_attribute attribute,
                                      CUdeviceptr address) {
  const Allocation *allocation = unfreed_allocation(address, 1);
  if (attribute != CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) return CUDA_ERROR_NOT_SUPPORTED;
  if (!value || !allocation) return CUDA_ERROR_INVALID_VALUE;
  *(int *)value = allocation->device;
  return CUDA_SUCCESS;
}

static CUresult get_range(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
  const Allocation *allocation = live_allocation(address, 1, current_context()->device);
  if (!allocation) return CUDA_ERROR_NOT_FOUND;
  if (base) *base = allocation->address;
  if (size) *size = allocation->size;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
  return GUARDED(NEEDS_USABLE_CONTEXT, allocate(dptr, bytesize, FROM_DEVICE));
}

CUresult cuMemFree(CUdeviceptr dptr) { return GUARDED(NEEDS_USABLE_CONTEXT, free_now(dptr)); }

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *dptr, size_t bytesize, CUmemoryPool pool,
                                 CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 allocate_in_order(dptr, bytesize, pool, stream_named(hStream)));
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, free_in_order(dptr, stream_named(hStream)));
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *poolProps) {
  return GUARDED(NEEDS_INITIALISATION, create_pool(pool, poolProps));
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void *value) {
  return GUARDED(NEEDS_INITIALISATION, set_pool_attribute(pool, attr, value));
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t minBytesToKeep) {
  (void)minBytesToKeep;
  return GUARDED(NEEDS_INITIALISATION, check_pool(pool));
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  return GUARDED(NEEDS_USABLE_CONTEXT, get_usage(free, total));
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  return GUARDED(NEEDS_INITIALISATION, get_pointer_attribute(data, attribute, ptr));
}

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr) {
  return GUARDED(NEEDS_USABLE_CONTEXT, get_range(pbase, psize, dptr));
}
