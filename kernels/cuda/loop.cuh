/* What the skeletons that run a program share. The emitter has defined:
 *
 *   RANK, INPUTS, CONSTANTS, LANES  counts; a thread of a map computes LANES elements
 *   index_type, offset_type         unsigned and signed, of 32 bits if the loop allows
 *   EACH_INPUT(f)                   f(number, type, how it lies) for each
 *   operands                        a struct with one element of each, named in0, in1 and so on
 *   result_type compute(const operands &, const uint64_t *constants) */

struct access {
  char *data;
  int64_t strides[RANK];
};

/* Arrays have one to spare, as none may be empty. */
struct loop_parameters {
  tl_divisor axes[RANK];
  access inputs[INPUTS + 1]; /* and then the output */
  uint64_t constants[CONSTANTS + 1];
};

struct position {
  index_type along[RANK];
};

ALWAYS_INLINE uint32_t high_product(uint32_t a, uint32_t b) { return __umulhi(a, b); }
ALWAYS_INLINE uint64_t high_product(uint64_t a, uint64_t b) { return __umul64hi(a, b); }

/* Divides the index, and returns the remainder. */
ALWAYS_INLINE index_type split(index_type &index, const tl_divisor &by) {
  index_type whole = index;
  index = (whole + high_product(whole, (index_type)by.multiplier)) >> (uint32_t)by.shift;
  return whole - index * (index_type)by.length;
}

/* Sets the position along some axes from an index that counts through them, innermost first. */
template <int FIRST, int END>
ALWAYS_INLINE void locate(position &at, index_type index, const loop_parameters &loop) {
  UNROLLED for (int axis = FIRST; axis < END; axis++) {
    at.along[axis] = axis == END - 1 ? index : split(index, loop.axes[axis]);
  }
}

template <class Type, int LIE>
ALWAYS_INLINE Type *address(const access &tensor, const position &at) {
  offset_type inner = LIE == TL_LIES_DENSE      ? 1
                      : LIE == TL_LIES_REPEATED ? 0
                                                : (offset_type)tensor.strides[0];
  offset_type offset = (offset_type)at.along[0] * inner;
  UNROLLED for (int axis = 1; axis < RANK; axis++) {
    offset += (offset_type)at.along[axis] * (offset_type)tensor.strides[axis];
  }
  Type *element = (Type *)tensor.data + offset;
  __builtin_assume(__isGlobal(element));
  return element;
}

/* Transposed inputs are left to their skeleton. */
ALWAYS_INLINE void read(operands &values, const loop_parameters &loop, const position &at) {
#define READ(i, type, lie) \
  if (lie != TL_LIES_TRANSPOSED) values.in##i = *address<const type, lie>(loop.inputs[i], at);
  EACH_INPUT(READ)
}

ALWAYS_INLINE result_type *output_at(const loop_parameters &loop, const position &at) {
  return address<result_type, OUTPUT_LIE>(loop.inputs[INPUTS], at);
}
