/* A host of the engine alone, with no Lua. */
#include <stdio.h>
#include <tlua/tensor.h>

int main(void) {
  tl_tensor *range, *total;
  tl_scalar value;
  if (tl_sequence(tl_integer(1), tl_integer(1), 100, (tl_type){TL_INT64, TL_CPU}, &range) ||
      tl_reduce(TL_SUM, range, (tl_over){TL_ALL_AXES, false}, &total) || tl_item(total, &value))
    return 1;
  printf("%d\n", (int)value.integer);
  return 0;
}
