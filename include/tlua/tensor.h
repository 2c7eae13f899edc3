/* The tlua engine: strided, broadcasting tensors with fused evaluation. It needs no Lua.
 *
 * Positions and axes count from 0, and ranges leave out their end. Arguments are borrowed. A
 * result is owned by the caller, who passes it to tl_release; it is stored only on success. A
 * call that fails returns a status, leaves a message for tl_last_error, and changes no value.
 *
 * A tensor, its views and the results made from it belong to one thread at a time, unless it is
 * passed to tl_share. The headers that this one ends with hold the rest of the engine. */
#ifndef TLUA_TENSOR_H
#define TLUA_TENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define TL_VERSION "0.1.0"

enum { TL_MAX_AXES = 16, TL_MAX_OPERANDS = 3, TL_MAX_THREADS = 256, TL_MAX_GPUS = 16 };

/* ---- Errors ---- */

typedef enum {
  TL_OK,
  TL_INVALID,      /* an argument, shape, position or value is wrong */
  TL_NO_MEMORY,    /* the call may succeed once other tensors are released */
  TL_UNSUPPORTED,  /* this build or machine cannot do it */
  TL_DEVICE_FAULT, /* a GPU or its driver failed, perhaps in earlier work */
  TL_INTERRUPTED,  /* the host asked for the work to stop */
  TL_SCRIPT_ERROR  /* Lua code did not compile, or raised an error */
} tl_status;

/* Why the calling thread's last failed call failed. Valid until its next failure. */
const char *tl_last_error(void);

/* ---- Dtypes, devices, shapes and numbers ---- */

typedef enum {
  TL_BOOL,
  TL_INT8,
  TL_INT16,
  TL_INT32,
  TL_INT64,
  TL_UINT8,
  TL_UINT16,
  TL_UINT32,
  TL_UINT64,
  TL_FLOAT16,
  TL_BFLOAT16,
  TL_FLOAT32,
  TL_FLOAT64,
  TL_DTYPE_COUNT
} tl_dtype;

/* The kinds of number, each able to stand for those before it. */
typedef enum { TL_BOOLEAN, TL_INTEGER, TL_REAL } tl_kind;

const char *tl_dtype_name(tl_dtype dtype);
size_t tl_dtype_size(tl_dtype dtype); /* in bytes */
tl_kind tl_dtype_kind(tl_dtype dtype);
tl_dtype tl_kind_dtype(tl_kind kind); /* bool, int64 or float64 */
tl_status tl_dtype_named(const char *name, tl_dtype *dtype);
tl_status tl_promote(tl_dtype a, tl_dtype b, tl_dtype *common);

/* Where a tensor's memory is. CUDA's device n is TL_CUDA + n. */
typedef int tl_device;
enum { TL_CPU, TL_CUDA };

const char *tl_device_name(tl_device device);
tl_status tl_device_named(const char *name, tl_device *device); /* fails if it cannot be used */

typedef struct {
  int ndim;
  int64_t lengths[TL_MAX_AXES];
} tl_shape;

/* A set of axes: axis i is bit i. */
typedef uint32_t tl_axes;
#define TL_ALL_AXES ((tl_axes)-1)

/* A number outside any tensor. Booleans are the integers 0 and 1; uint64 values are wrapped. */
typedef struct {
  tl_kind kind;
  union {
    int64_t integer;
    double real;
  };
} tl_scalar;

static inline tl_scalar tl_integer(int64_t value) {
  tl_scalar scalar = {TL_INTEGER, {value}};
  return scalar;
}

static inline tl_scalar tl_boolean(bool value) {
  tl_scalar scalar = {TL_BOOLEAN, {value}};
  return scalar;
}

static inline tl_scalar tl_real(double value) {
  tl_scalar scalar = {TL_REAL, {0}};
  scalar.real = value;
  return scalar;
}

/* ---- Tensors ---- */

/* A view of reference-counted storage. Its dtype, shape and strides never change. */
typedef struct tl_tensor tl_tensor;

tl_tensor *tl_retain(tl_tensor *tensor); /* returns its argument */
void tl_release(tl_tensor *tensor);      /* accepts NULL */

int tl_ndim(const tl_tensor *tensor);
int64_t tl_size(const tl_tensor *tensor);           /* in elements */
const int64_t *tl_lengths(const tl_tensor *tensor); /* one per axis */
const int64_t *tl_strides(const tl_tensor *tensor); /* one per axis, in elements */
tl_shape tl_shape_of(const tl_tensor *tensor);
tl_dtype tl_dtype_of(const tl_tensor *tensor);
tl_device tl_device_of(const tl_tensor *tensor);
bool tl_is_readonly(const tl_tensor *tensor);
bool tl_is_contiguous(const tl_tensor *tensor);  /* row-major, with no gaps */
bool tl_shares_storage(const tl_tensor *tensor); /* with a view, a pending op or a host */

/* An argument that may be a tensor or a number. A number, and a tensor marked weak, take the dtype
 * of the tensors beside them unless they are of a higher kind, and their device too. */
typedef struct {
  const tl_tensor *tensor; /* NULL for a number */
  tl_scalar number;
  bool weak;
} tl_operand;

static inline tl_operand tl_of(const tl_tensor *tensor) {
  tl_operand operand = {tensor, {TL_BOOLEAN, {0}}, false};
  return operand;
}

static inline tl_operand tl_number(tl_scalar number) {
  tl_operand operand = {NULL, number, true};
  return operand;
}

/* ---- Creating ---- */

/* What a new tensor holds, and where. */
typedef struct {
  tl_dtype dtype;
  tl_device device;
} tl_type;

tl_status tl_empty(const tl_shape *shape, tl_type type, tl_tensor **result);
tl_status tl_full(const tl_shape *shape, tl_scalar value, tl_type type, tl_tensor **result);

/* Copies row-major elements, which need no alignment, from the host's memory. */
tl_status tl_copy_from(const void *elements, const tl_shape *shape, tl_type type,
                       tl_tensor **result);

/* first + k * step for each k below count. Every value must fit the dtype. */
tl_status tl_sequence(tl_scalar first, tl_scalar step, int64_t count, tl_type type,
                      tl_tensor **result);
/* The same up to and including last, which a rounded step still reaches. */
tl_status tl_range(tl_scalar first, tl_scalar last, tl_scalar step, tl_type type,
                   tl_tensor **result);
/* count evenly spaced values, with both ends exact. */
tl_status tl_linspace(double first, double last, int64_t count, tl_type type, tl_tensor **result);

/* In these, offset 0 is the main diagonal, and positive offsets lie above it. */
tl_status tl_eye(int64_t rows, int64_t columns, int64_t offset, tl_type type, tl_tensor **result);
/* A matrix with a vector on its diagonal, or a copy of a matrix's diagonal. */
tl_status tl_diag(const tl_tensor *tensor, int64_t offset, tl_tensor **result);
tl_status tl_tril(const tl_tensor *tensor, int64_t offset, tl_tensor **result);
tl_status tl_triu(const tl_tensor *tensor, int64_t offset, tl_tensor **result);

/* ---- Converting and reading ---- */

tl_status tl_clone(const tl_tensor *tensor, tl_tensor **result); /* row-major and writable */
tl_status tl_astype(const tl_tensor *tensor, tl_dtype dtype, tl_tensor **result);
/* A copy on another device, or a view if the tensor is there already. */
tl_status tl_to(const tl_tensor *tensor, tl_device device, tl_tensor **result);

/* Copies every element, row-major, into tl_size * tl_dtype_size bytes of any alignment. */
tl_status tl_copy_to(const tl_tensor *tensor, void *elements);

tl_status tl_get(const tl_tensor *tensor, const int64_t *positions, tl_scalar *value);
tl_status tl_item(const tl_tensor *tensor, tl_scalar *value); /* of a one-element tensor */
/* Reads count elements in row-major order, from the first-th on. */
tl_status tl_read(const tl_tensor *tensor, int64_t first, int count, tl_scalar *values);

/* Whether the shapes and all values are the same. */
tl_status tl_equal(const tl_tensor *a, const tl_tensor *b, bool *equal);

/* Aligned text showing the corners of the tensor. The caller passes it to free. */
tl_status tl_format(const tl_tensor *tensor, char **text);

/* ---- Views ---- */

/* What tl_slice does with one axis. */
typedef struct {
  enum { TL_KEY_POSITION, TL_KEY_RANGE, TL_KEY_NEW_AXIS } kind;
  int64_t start; /* the position, or the first one of the range */
  int64_t stop;  /* left out; -1 to step backwards through position 0 */
  int64_t step;
} tl_key;

/* Axes after the last key stay whole. */
tl_status tl_slice(const tl_tensor *tensor, const tl_key *keys, int count, tl_tensor **result);
tl_status tl_narrow(const tl_tensor *tensor, int axis, int64_t start, int64_t length,
                    tl_tensor **result);
tl_status tl_select(const tl_tensor *tensor, int axis, int64_t position, tl_tensor **result);

/* One length may be -1. Where no view can have the shape, the result is a read-only copy. */
tl_status tl_reshape(const tl_tensor *tensor, const tl_shape *shape, tl_tensor **result);
/* Axis i of the result is axis order[i] of the tensor. */
tl_status tl_permute(const tl_tensor *tensor, const int *order, tl_tensor **result);
tl_status tl_transpose(const tl_tensor *tensor, int a, int b, tl_tensor **result);
/* TL_ALL_AXES drops every axis of length 1. */
tl_status tl_squeeze(const tl_tensor *tensor, tl_axes axes, tl_tensor **result);
tl_status tl_expand_dims(const tl_tensor *tensor, int axis, tl_tensor **result);
tl_status tl_flip(const tl_tensor *tensor, tl_axes axes, tl_tensor **result);
tl_status tl_broadcast_to(const tl_tensor *tensor, const tl_shape *shape, tl_tensor **result);
/* Grows shape to the one that it and other broadcast to. */
tl_status tl_broadcast_shapes(tl_shape *shape, const tl_shape *other);
/* Replaces axes a and b by their diagonal, as the last axis. */
tl_status tl_diagonal(const tl_tensor *tensor, int64_t offset, int a, int b, tl_tensor **result);
/* Sliding windows along an axis; their elements form a new last axis. */
tl_status tl_windows(const tl_tensor *tensor, int64_t size, int axis, int64_t step,
                     tl_tensor **result);
/* Any view inside the storage, or in a host's memory inside a tensor with no gaps. Strides and
 * offset are in elements, from the tensor's first. */
tl_status tl_as_strided(const tl_tensor *tensor, const tl_shape *shape, const int64_t *strides,
                        int64_t offset, tl_tensor **result);

/* ---- Elementwise ops ---- */

/* An op's row. Rows live as long as the library. */
typedef struct tl_op tl_op;

const tl_op *tl_op_named(const char *name); /* NULL if there is none */
const tl_op *tl_op_at(int index);           /* NULL past the last */
const char *tl_op_name(const tl_op *op);
const char *tl_op_help(const tl_op *op);
const char *tl_op_derivative(const tl_op *op); /* as in tl_op_definition; empty if it has none */
int tl_op_arity(const tl_op *op);

/* Applies an op to tl_op_arity operands, broadcast together. A result that is large or on a GPU
 * stays pending until its values are needed, and is then computed in one pass with the ops around
 * it. */
tl_status tl_map(const tl_op *op, const tl_operand *operands, tl_tensor **result);

/* A tiny result can be packed into memory of the caller's, which spares allocating and releasing
 * it. It may be read, written and used as an operand while that memory lasts, and no view of it or
 * reference to it may last longer. tl_memory does not count it. */
typedef struct {
  void *memory; /* aligned to 8 bytes */
  size_t bytes;
} tl_room;

/* Room for the likely result of an op on this tensor, or 0 if that is not worth packing. */
size_t tl_room_beside(const tl_tensor *tensor);
/* tl_map, with the result at the start of the room if it fits there. */
tl_status tl_map_packed(const tl_op *op, const tl_operand *operands, tl_room room,
                        tl_tensor **result);

typedef struct {
  double relative, absolute;
  bool equal_nan;
} tl_tolerance;

/* Where |a - b| <= absolute + relative * |b|, or a and b are the same infinity. */
tl_status tl_isclose(tl_operand a, tl_operand b, tl_tolerance tolerance, tl_tensor **result);

/* ---- Writing ----
 * A write acts as if every input had been read first. One that would drop a fraction, or store an
 * integer that does not fit, is refused. */

tl_status tl_assign(const tl_tensor *target, tl_operand source);
tl_status tl_map_into(const tl_tensor *target, const tl_op *op, const tl_operand *operands);
tl_status tl_set(const tl_tensor *target, const int64_t *positions, tl_scalar value);
/* Writes count elements in row-major order, from the first-th on. */
tl_status tl_store(const tl_tensor *target, int64_t first, int count, const tl_scalar *values);

/* ---- Reductions ---- */

typedef enum {
  TL_SUM,
  TL_PROD,
  TL_MIN,
  TL_MAX,
  TL_ARGMIN, /* positions count row-major through the reduced axes */
  TL_ARGMAX,
  TL_MEAN,
  TL_ANY,
  TL_ALL,
  TL_COUNT_NONZERO
} tl_reduction;

/* The axes to reduce, and whether they stay in the result with length 1. */
typedef struct {
  tl_axes axes;
  bool keepdims;
} tl_over;

tl_status tl_reduce(tl_reduction reduction, const tl_tensor *tensor, tl_over over,
                    tl_tensor **result);
/* These divide by the number of elements less the correction. */
tl_status tl_var(const tl_tensor *tensor, tl_over over, double correction, tl_tensor **result);
tl_status tl_std(const tl_tensor *tensor, tl_over over, double correction, tl_tensor **result);
/* The vector norm of any order: 0 counts, and the infinities give the extreme magnitudes. */
tl_status tl_norm(const tl_tensor *tensor, tl_over over, double order, tl_tensor **result);
tl_status tl_logsumexp(const tl_tensor *tensor, tl_over over, tl_tensor **result);
tl_status tl_softmax(const tl_tensor *tensor, tl_axes axes, tl_tensor **result);
tl_status tl_log_softmax(const tl_tensor *tensor, tl_axes axes, tl_tensor **result);

/* ---- Deferred evaluation ---- */

bool tl_is_pending(const tl_tensor *tensor);
/* Whether it is pending, and no other op has taken it in. */
bool tl_is_unused(const tl_tensor *tensor);
tl_status tl_eval(const tl_tensor *tensor); /* on a GPU, this queues the work */
tl_status tl_sync(void);                    /* waits for all that is queued on GPUs */

/* A pending tensor can keep alive inputs that nothing else refers to. If they outweigh it by more
 * than *allowance bytes, this evaluates it; otherwise it takes the excess from *allowance. */
tl_status tl_trim(const tl_tensor *tensor, size_t *allowance);

/* The program, loop and passes that evaluation would run. The caller passes the text to free. */
tl_status tl_explain(const tl_tensor *tensor, char **text);

/* For the whole process. With fusion off each op runs at once; the results are the same. */
bool tl_fusion(void);
void tl_set_fusion(bool enabled);

/* ---- The runtime ---- */

/* Reads TLUA_ISA, TLUA_THREADS and TLUA_FUSE, once, and fails if one is wrong. Creating a tensor
 * calls it. */
tl_status tl_init(void);

const char *tl_isa(void);         /* the instruction set in use */
const char *tl_isa_at(int index); /* those that this machine can run; NULL past the last */

int tl_threads(void);
tl_status tl_set_threads(int count); /* 1 starts no threads */

/* Bytes of host memory, for the whole process. Other threads' small changes may show late. */
typedef struct {
  size_t live;   /* held by tensors */
  size_t peak;   /* the most that live has been */
  size_t cached; /* released, and kept for reuse */
  size_t limit;  /* what live may reach */
} tl_memory_use;

tl_memory_use tl_memory(void);
size_t tl_memory_live(void); /* GPUs included; cheap, and up to 32 KB behind for each thread */
size_t tl_memory_limit(void);
void tl_reset_peak(void);
void tl_set_memory_limit(size_t bytes); /* 0 restores what the machine or its container has */

/* The work that the calling thread has asked for so far. */
typedef struct {
  uint64_t passes;      /* loops over a tensor's elements */
  uint64_t elements;    /* the sum of those loops' lengths */
  uint64_t allocations; /* buffers given to tensors, from the cache or not */
} tl_work;

tl_work tl_counters(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include <tlua/cuda.h>
#include <tlua/dlpack.h>
#include <tlua/extend.h>
#include <tlua/files.h>
#include <tlua/linalg.h>
#include <tlua/nn.h>
#include <tlua/order.h>
#include <tlua/products.h>
#include <tlua/random.h>
#include <tlua/ref.h>
#include <tlua/select.h>
#include <tlua/table.h>

#endif
