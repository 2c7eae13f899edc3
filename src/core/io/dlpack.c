/* DLPack, in and out. Its structs are an ABI, and are laid out here under tlua's own names, so that
 * building needs no header of a particular version. The tests use the real one. */
#include "tensor/gpu.h"
#include "tensor/tensor.h"

#include <stdlib.h>
#include <string.h>

enum { MAJOR_VERSION = 1, READ_ONLY = 1 };
enum { ON_CPU = 1, ON_CUDA = 2, IN_PINNED_MEMORY = 3 };
enum { SIGNED = 0, UNSIGNED = 1, FLOAT = 2, BFLOAT = 4, BOOLEAN = 6 };

typedef struct {
  char *data;
  int32_t device_type, device_id, ndim;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t *shape, *strides; /* no strides means row-major */
  uint64_t byte_offset;
} description;

typedef struct legacy {
  description tensor;
  void *context;
  void (*deleter)(struct legacy *self);
} legacy;

typedef struct versioned {
  uint32_t major, minor;
  void *context;
  void (*deleter)(struct versioned *self);
  uint64_t flags;
  description tensor;
} versioned;

static uint8_t code_of(tl_dtype dtype) {
  if (tl_is_float(dtype)) return dtype == TL_BFLOAT16 ? BFLOAT : FLOAT;
  return dtype == TL_BOOL ? BOOLEAN : tl_is_unsigned(dtype) ? UNSIGNED : SIGNED;
}

/* ---- Out ---- */

typedef struct {
  union {
    legacy as_legacy;
    versioned as_versioned;
  };
  tl_tensor *tensor;
  tl_layout layout;
} export;

static void free_export(export *sent) {
  tl_release(sent->tensor);
  free(sent);
}

static void delete_legacy(legacy *self) { free_export(self->context); }
static void delete_versioned(versioned *self) { free_export(self->context); }

static tl_status start_export(const tl_tensor *tensor, void *stream, export **sent,
                              description *described) {
  tl_device device = tl_device_of(tensor);
  TL_TRY(tl_share(tensor));
  if (tensor->storage->block) {
    TL_TRY(tl_gpu_claim(tensor->storage, !tensor->readonly));
    TL_TRY(tl_gpu_join(device, stream, true));
  }
  export *made = *sent = malloc(sizeof *made);
  if (!made) return tl_fail(TL_NO_MEMORY, "out of memory");
  made->tensor = tl_retain((tl_tensor *)tensor);
  tl_layout_of(tensor, &made->layout);
  *described = (description){tensor->size ? tl_element_at(tensor, 0) : NULL,
                             device == TL_CPU ? ON_CPU : ON_CUDA,
                             device == TL_CPU ? 0 : device - TL_CUDA,
                             tensor->ndim,
                             code_of(tensor->dtype),
                             (uint8_t)(8 * tl_width(tensor->dtype)),
                             1,
                             made->layout.lengths,
                             made->layout.strides,
                             0};
  return TL_OK;
}

tl_status tl_to_dlpack(const tl_tensor *tensor, void *stream,
                       struct DLManagedTensorVersioned **result) {
  export *sent;
  description described;
  TL_TRY(start_export(tensor, stream, &sent, &described));
  sent->as_versioned = (versioned){
      MAJOR_VERSION, 0, sent, delete_versioned, tensor->readonly ? READ_ONLY : 0, described};
  *result = (void *)sent;
  return TL_OK;
}

tl_status tl_to_dlpack_legacy(const tl_tensor *tensor, void *stream,
                              struct DLManagedTensor **result) {
  export *sent;
  description described;
  if (tensor->readonly)
    return tl_invalid("legacy DLPack cannot carry a read-only tensor; clone it first");
  TL_TRY(start_export(tensor, stream, &sent, &described));
  sent->as_legacy = (legacy){described, sent, delete_legacy};
  *result = (void *)sent;
  return TL_OK;
}

/* ---- In ---- */

static tl_status read_type(const description *given, tl_type *type) {
  bool on_gpu =
      given->device_type == ON_CUDA && given->device_id >= 0 && given->device_id < TL_MAX_GPUS;
  if (!on_gpu && given->device_type != ON_CPU && given->device_type != IN_PINNED_MEMORY)
    return tl_fail(TL_UNSUPPORTED, "tlua has no device for DLPack's type %d, number %d",
                   given->device_type, given->device_id);
  type->device = on_gpu ? TL_CUDA + given->device_id : TL_CPU;
  for (type->dtype = 0; type->dtype < TL_DTYPE_COUNT; type->dtype++)
    if (given->code == code_of(type->dtype) && given->bits == 8 * tl_width(type->dtype) &&
        given->lanes == 1)
      return TL_OK;
  return tl_fail(TL_UNSUPPORTED,
                 "tlua has no dtype for DLPack's code %d, with %d bits and %d lanes", given->code,
                 given->bits, given->lanes);
}

static tl_status read_ref(const description *given, tl_ref *ref) {
  tl_type type;
  tl_shape shape = {given->ndim, {0}};
  int64_t size;
  TL_TRY(read_type(given, &type));
  if (given->ndim > 0 && !given->shape) return tl_invalid("the DLPack tensor has no shape");
  TL_TRY(tl_check_lengths(given->shape, given->ndim, &size));
  for (int axis = 0; axis < shape.ndim; axis++) shape.lengths[axis] = given->shape[axis];
  *ref = tl_ref_of(given->data ? given->data + given->byte_offset : NULL, &shape, type);
  if (given->strides) memcpy(ref->strides, given->strides, (size_t)shape.ndim * sizeof(int64_t));
  return TL_OK;
}

static tl_status import(const description *given, bool readonly, tl_owner owner, void *stream,
                        tl_tensor **result) {
  tl_ref ref;
  TL_TRY(read_ref(given, &ref));
  ref.readonly = readonly;
  if (ref.device != TL_CPU) TL_TRY(tl_gpu_join(ref.device, stream, false));
  return tl_wrap(&ref, owner.release, owner.context, result);
}

static void return_legacy(void *context) {
  legacy *managed = context;
  if (managed->deleter) managed->deleter(managed);
}

static void return_versioned(void *context) {
  versioned *managed = context;
  if (managed->deleter) managed->deleter(managed);
}

tl_status tl_from_dlpack(struct DLManagedTensorVersioned *managed, void *stream,
                         tl_tensor **result) {
  const versioned *given = (void *)managed;
  if (given->major != MAJOR_VERSION)
    return tl_fail(TL_UNSUPPORTED, "tlua reads version %d of DLPack, not %" PRIu32, MAJOR_VERSION,
                   given->major);
  return import(&given->tensor, given->flags & READ_ONLY, (tl_owner){return_versioned, managed},
                stream, result);
}

tl_status tl_from_dlpack_legacy(struct DLManagedTensor *managed, void *stream, tl_tensor **result) {
  const legacy *given = (void *)managed;
  return import(&given->tensor, false, (tl_owner){return_legacy, managed}, stream, result);
}
