/* Exchanges tensors with other libraries by DLPack, without a copy. A host that looks inside the
 * structs includes <dlpack/dlpack.h> itself.
 *
 * `stream` is the other library's cudaStream_t, where NULL is the legacy default stream. It is
 * ordered with tlua's current one, and the host does not wait. The CPU ignores it. */
#ifndef TLUA_DLPACK_H
#define TLUA_DLPACK_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct DLManagedTensorVersioned;
struct DLManagedTensor;

/* These share the tensor, as tl_share does. Any thread may call the deleter, once the receiver's
 * work on the memory has ended. The legacy form cannot mark a tensor read-only, so it refuses one.
 * Some receivers cannot take negative strides, and need a clone. */
tl_status tl_to_dlpack(const tl_tensor *tensor, void *stream,
                       struct DLManagedTensorVersioned **result);
tl_status tl_to_dlpack_legacy(const tl_tensor *tensor, void *stream,
                              struct DLManagedTensor **result);

/* These wrap the memory, as tl_wrap does, and call the deleter when they have finished with it. On
 * failure, it is still the caller's. */
tl_status tl_from_dlpack(struct DLManagedTensorVersioned *managed, void *stream,
                         tl_tensor **result);
tl_status tl_from_dlpack_legacy(struct DLManagedTensor *managed, void *stream, tl_tensor **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
