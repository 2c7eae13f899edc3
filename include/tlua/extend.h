/* Lets a host add elementwise ops, and put bounds on work that it does not trust. */
#ifndef TLUA_EXTEND_H
#define TLUA_EXTEND_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Leaves a message for tl_last_error, and returns the status. */
tl_status tl_set_last_error(tl_status status, const char *message);

/* ---- Ops ---- */

/* Sets out[i] from in[0][i], in[1][i] and so on. All are dense, of the form's dtype, and `out` may
 * be one of the inputs. It runs on any thread, at any time, and perhaps twice for an element, so
 * its result must follow from its inputs alone. It may not call tlua. */
typedef void tl_op_loop(void *out, const void *const *in, size_t count, void *context);

typedef struct {
  tl_op_loop *loop; /* NULL if the op has no form for this dtype */
  const char *cuda; /* NULL, or the same as a CUDA expression of a, b and c */
} tl_op_form;

/* Operands are promoted as for `maximum`. If that dtype has no form, the op works in the narrowest
 * of its kind that holds it and has one, or else in float64. A float result is rounded back. */
typedef struct {
  const char *name; /* a Lua name that does not end in _ */
  const char *help; /* a sentence, or NULL */
  int arity;        /* 1 to TL_MAX_OPERANDS */
  tl_op_form forms[TL_DTYPE_COUNT];
  void *context;
  /* NULL, or for tl.grad a Lua expression for each operand's gradient, with semicolons between, of
   * a, b, c, the result y and its gradient g. That of mul is "g * b; g * a". */
  const char *derivative;
} tl_op_definition;

enum { TL_MAX_HOST_OPS = 128 };

/* Adds an op for tl_map and for every Lua state, for as long as the process lives. The definition
 * and its text are copied. `op` may be NULL. */
tl_status tl_register_op(const tl_op_definition *definition, const tl_op **op);

/* ---- Budgets ---- */

/* A cap on the memory of the tensors that are made while it is current, on any device. */
typedef struct tl_budget tl_budget;

tl_status tl_budget_new(size_t bytes, tl_budget **budget);
/* It lasts until all that was charged to it is refunded, and must be current in no thread. */
void tl_budget_release(tl_budget *budget);

/* Makes a budget, or NULL for none, current in this thread. Returns the one that was. */
tl_budget *tl_swap_budget(tl_budget *budget);

/* For a host's own memory, such as a Lua heap. A charge that would pass the cap gives false. */
bool tl_budget_charge(tl_budget *budget, size_t bytes);
void tl_budget_refund(tl_budget *budget, size_t bytes);

/* ---- Interrupting ---- */

/* Gives this thread a flag to watch, or NULL for none, and returns the one that it had. While the
 * flag is not 0, long work on the CPU fails with TL_INTERRUPTED. A write to an existing tensor is
 * never left half done. A signal handler or another thread may set the flag, with an atomic store;
 * only this thread clears it. */
const int *tl_swap_interrupt_flag(const int *flag);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
