/* The kernels of one instruction set that serve every dtype, and the table of them all. The build
 * compiles this once for each, with ISA defined. */
#include "kernels/cpu/bytes.h"
#include "kernels/cpu/kernels.h"

#include <stdalign.h>

/* A chunk is a vector of its narrowest type, so at most eight of its widest. */
typedef struct {
  alignas(VECTOR_BYTES) char bytes[8 * VECTOR_BYTES];
} chunk;

ALWAYS_INLINE uint64_t repeated_in_word(const void *element, size_t size) {
  uint64_t word = 0;
  switch (size) {
  case 1: return memcpy(&word, element, 1), word * 0x0101010101010101U;
  case 2: return memcpy(&word, element, 2), word * 0x0001000100010001U;
  case 4: return memcpy(&word, element, 4), word * 0x0000000100000001U;
  default: return memcpy(&word, element, 8), word;
  }
}

static inline void fill(void *to, size_t count, const void *element, size_t size) {
  typedef VECTOR_OF(uint64_t) words;
  bytes filled = (bytes)(repeated_in_word(element, size) + (words){0});
  for (size_t i = 0; i < count; i += VECTOR_BYTES) store_bytes((char *)to + i, filled);
}

ALWAYS_INLINE void pad_chunk(chunk *to, size_t chunk_bytes, const char *from, size_t count) {
  store_bytes(to->bytes, load_first_bytes(from, SMALLER(count, VECTOR_BYTES), (bytes){0}));
  for (size_t i = VECTOR_BYTES; i < chunk_bytes; i += VECTOR_BYTES) {
    bytes part = {0};
    if (i < count)
      part = load_first_bytes(from + i, count - i < VECTOR_BYTES ? count - i : VECTOR_BYTES, part);
    store_bytes(to->bytes + i, part);
  }
}

/* The tail is padded to a chunk and goes through the same loop, so it gets the same bits. */
static void apply(const tl_kernel *kernel, void *out, const void *const *operands,
                  unsigned repeated, size_t count) {
  unsigned shift = kernel->chunk_shift;
  size_t body = count >> shift << shift, tail = count - body;
  chunk staged[3], result;
  const void *from[3] = {operands[0], operands[0], operands[0]};
  UNROLLED for (int i = 0; i < 3; i++) {
    size_t size = kernel->operand_size[i];
    if (i >= kernel->arity) {
      repeated |= 1U << i;
    } else if (repeated >> i & 1) {
      fill(&staged[i], size << shift, operands[i], size);
      from[i] = &staged[i];
    } else {
      if (tail)
        pad_chunk(&staged[i], size << shift, (const char *)operands[i] + body * size, tail * size);
      from[i] = operands[i];
    }
  }
  if (body) kernel->loop(out, from[0], from[1], from[2], body >> shift, repeated);
  if (!tail) return;
  kernel->loop(&result, &staged[0], &staged[1], &staged[2], 1, repeated);
  copy_bytes((char *)out + body * kernel->result_size, &result, tail * kernel->result_size);
}

static void stream(void *to, const void *from, size_t count) {
  size_t head = -(uintptr_t)to % 64 < count ? -(uintptr_t)to % 64 : count;
  size_t end = head + (count - head) / 64 * 64;
  if (head) copy_bytes(to, from, head);
  for (size_t i = head; i < end; i += VECTOR_BYTES)
    store_past_caches((char *)to + i, load_bytes((const char *)from + i));
  if (end < count) copy_bytes((char *)to + end, (const char *)from + end, count - end);
}

static void fence(void) {
#if defined(__SSE2__)
  _mm_sfence();
#endif
}

#define TABLE_OF(isa, suffix) tl_kernels_##isa##suffix
#define TABLE(isa, suffix) TABLE_OF(isa, suffix)
#define TEXT_OF(isa) #isa
#define TEXT(isa) TEXT_OF(isa)

#define DTYPE(name, constant, ...) extern const tl_dtype_kernels TABLE(ISA, _##constant);
#include "kernels/dtypes.def"
#undef DTYPE

#define DTYPE(name, constant, ...) &TABLE(ISA, _##constant),
const tl_kernels TABLE(ISA, ) = {
    .name = TEXT(ISA),
    .vector_bytes = VECTOR_BYTES,
    .dtypes =
        {
#include "kernels/dtypes.def"
        },
    .apply = apply,
    .fill = fill,
    .stream = stream,
    .fence = fence,
};
