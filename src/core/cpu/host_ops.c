/* Runs a host's loop as a kernel. Its chunk is one element, so it never meets padding, and its tag
 * says which op and dtype it is. */
#include "base/numbers.h"
#include "cpu/isa.h"

enum { DTYPE_SHIFT = TL_MAX_OPERANDS, OPCODE_SHIFT = DTYPE_SHIFT + 4, PIECE = 256 };

tl_kernel tl_host_kernels[TL_MAX_HOST_OPS][TL_DTYPE_COUNT];

static void run_host_loop(void *out, const void *a, const void *b, const void *c, size_t count,
                          unsigned flags) {
  const tl_op_definition *op = tl_ops[flags >> OPCODE_SHIFT].definition;
  tl_dtype dtype = flags % (1U << OPCODE_SHIFT) >> DTYPE_SHIFT;
  size_t width = (size_t)tl_width(dtype), piece = count;
  const void *in[TL_MAX_OPERANDS] = {a, b, c};
  alignas(64) tl_element spread[TL_MAX_OPERANDS][PIECE];
  for (int i = 0; i < TL_MAX_OPERANDS; i++) {
    if (i >= op->arity || !(flags >> i & 1)) continue;
    piece = (size_t)tl_min((int64_t)count, PIECE);
    tl_cpu->fill(spread[i], piece * width, in[i], width);
    in[i] = spread[i];
  }
  for (size_t done = 0; done < count; done += piece) {
    piece = (size_t)tl_min((int64_t)piece, (int64_t)(count - done));
    op->forms[dtype].loop((char *)out + done * width, in, piece, op->context);
    for (int i = 0; i < TL_MAX_OPERANDS; i++)
      if (i < op->arity && !(flags >> i & 1)) in[i] = (const char *)in[i] + piece * width;
  }
}

void tl_make_host_kernels(int opcode) {
  for (tl_dtype dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) {
    uint8_t width = (uint8_t)tl_width(dtype);
    tl_host_kernels[opcode - TL_OP_COUNT][dtype] = (tl_kernel){
        run_host_loop,         0,
        tl_ops[opcode].arity,  width,
        {width, width, width}, (uint16_t)(opcode << OPCODE_SHIFT | dtype << DTYPE_SHIFT)};
  }
}
