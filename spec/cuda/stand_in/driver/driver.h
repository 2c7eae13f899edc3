// What the driver's entry points share: the lock, contexts and handles. Entry points keep the
// parameter names of cuda.h.
#ifndef STAND_IN_DRIVER_H
#define STAND_IN_DRIVER_H

#include "device/memory.h"

enum { MAX_DEVICES = 16 };

typedef struct Stream Stream;

// A device's primary context, which is the only kind.
typedef struct CUctx_st {
  int device;
  int references;
  CUresult error; // Sticky, until the last reference is released.
  uint64_t live_bytes;
  Stream *legacy_stream;
} Context;

// Each need includes those before it. A context is usable if it is retained and has not faulted.
typedef enum { NEEDS_NOTHING, NEEDS_INITIALISATION, NEEDS_CONTEXT, NEEDS_USABLE_CONTEXT } Need;

// entry.c
bool enter(Need need);
CUresult leave(CUresult status);
CUresult leave_refused(void);

// The body of an entry point: evaluates `call` under the lock, if the need is met.
#define GUARDED(need, call) (enter(need) ? leave(call) : leave_refused())

// devices.c
extern uint64_t device_capacity;
CUresult initialisation_status(void);
CUresult check_device(CUdevice device);
int device_architecture(int device); // Such as 75.

// contexts.c
Context *current_context(void);
Context *device_context(int device);
CUresult check_context(const Context *context);

// handles.c
typedef enum {
  HANDLE_STREAM = 1,
  HANDLE_EVENT,
  HANDLE_MODULE,
  HANDLE_FUNCTION,
  HANDLE_POOL
} HandleKind;

void *handle_create(HandleKind kind, Context *context, void *object, void (*release)(void *object));

// The live object of this kind, or NULL. A NULL context stands for any.
void *handle_object(const void *handle, HandleKind kind, const Context *context);
void handle_destroy(const void *handle);
void handles_destroy_all(const Context *context);

// allocations.c

// The allocation of this device that holds the whole range and has not been freed, or NULL.
Allocation *live_allocation(CUdeviceptr address, size_t size, int device);
void allocations_free_all(int device);

// cubin.c
bool is_cubin(const void *image);
int cubin_architecture(const void *image);

// The PTX that -lineinfo leaves in a CUBIN, for the caller to free, or NULL.
char *cubin_ptx(const void *image);

#endif
