// Copies and fills. The host's side of a copy is read or written only when the copy runs.
#include "driver/queue.h"

typedef struct {
  enum { NOWHERE, ON_HOST, ON_DEVICE } place;
  void *host;
  CUdeviceptr address;
  int device;
} Side;

// A fill is a transfer from nowhere.
typedef struct {
  Operation operation;
  const char *name;
  Side to, from;
  size_t size;
  uint8_t fill;
} Transfer;

static Side on_host(const void *memory) { return (Side){ON_HOST, .host = (void *)memory}; }

static Side in_context(CUdeviceptr address, const Context *context) {
  return (Side){ON_DEVICE, .address = address, .device = context->device};
}

static Side on_device(CUdeviceptr address) { return in_context(address, current_context()); }

static bool open_side(const Transfer *transfer, bool writes, Actor actor, uint8_t **bytes) {
  const Side *side = writes ? &transfer->to : &transfer->from;
  *bytes = side->host;
  if (side->place != ON_DEVICE) return true;
  actor.device = side->device;
  const char *problem = memory_range(&actor, side->address, transfer->size, writes, bytes);
  if (problem)
    record_fault("%s: a %zu-byte %s at 0x%llx %s", transfer->name, transfer->size,
                 writes ? "write" : "read", side->address, problem);
  return !problem;
}

static CUresult run_transfer(Operation *operation, const Actor *actor) {
  const Transfer *transfer = (Transfer *)operation;
  uint8_t *to, *from;
  if (!open_side(transfer, false, *actor, &from) || !open_side(transfer, true, *actor, &to))
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  if (from)
    memcpy(to, from, transfer->size);
  else
    memset(to, transfer->fill, transfer->size);
  return CUDA_SUCCESS;
}

static bool is_valid(const Side *side, size_t size) {
  if (side->place == ON_DEVICE) return live_allocation(side->address, size, side->device);
  return side->place == NOWHERE || (side->host && !allocation_near((uintptr_t)side->host));
}

// The result of such a copy is undefined.
static bool overlaps(const Transfer *transfer) {
  CUdeviceptr to = transfer->to.address, from = transfer->from.address;
  return to && from && (to < from ? from - to : to - from) < transfer->size;
}

static CUresult submit(Transfer transfer, CUstream handle) {
  Stream *stream = stream_named(handle);
  if (!stream) return CUDA_ERROR_INVALID_HANDLE;
  if (!transfer.size) return CUDA_SUCCESS;
  if (!is_valid(&transfer.to, transfer.size) || !is_valid(&transfer.from, transfer.size) ||
      overlaps(&transfer))
    return CUDA_ERROR_INVALID_VALUE;
  if (transfer.to.place == ON_HOST) counters.bytes_to_host += transfer.size;
  if (transfer.from.place == ON_HOST) counters.bytes_to_device += transfer.size;
  transfer.operation.run = run_transfer;
  stream_submit(stream, memcpy(zeroed(sizeof transfer), &transfer, sizeof transfer));
  return CUDA_SUCCESS;
}

static CUresult copy(const char *name, Side to, Side from, size_t size, CUstream stream) {
  return submit((Transfer){.name = name, .to = to, .from = from, .size = size}, stream);
}

static CUresult copy_between(CUdeviceptr to, const Context *to_context, CUdeviceptr from,
                             const Context *from_context, size_t size, CUstream stream) {
  if (check_context(to_context)) return check_context(to_context);
  if (check_context(from_context)) return check_context(from_context);
  return copy("cuMemcpyPeerAsync", in_context(to, to_context), in_context(from, from_context), size,
              stream);
}

static CUresult fill(Side to, uint8_t value, size_t size, CUstream stream) {
  return submit((Transfer){.name = "cuMemsetD8Async", .to = to, .size = size, .fill = value},
                stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 copy(__func__, on_device(dstDevice), on_host(srcHost), ByteCount, hStream));
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 copy(__func__, on_host(dstHost), on_device(srcDevice), ByteCount, hStream));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 copy(__func__, on_device(dstDevice), on_device(srcDevice), ByteCount, hStream));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice,
                           CUcontext srcContext, size_t ByteCount, CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 copy_between(dstDevice, dstContext, srcDevice, srcContext, ByteCount, hStream));
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
  return GUARDED(NEEDS_USABLE_CONTEXT, fill(on_device(dstDevice), uc, N, hStream));
}
