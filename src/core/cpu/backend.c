/* The CPU back end's table, with its two small jobs: tiny calls, and values made from positions. */
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/cpu.h"
#include "cpu/isa.h"
#include "expr/evaluate.h"

static const tl_kernel *only_kernel(const tl_call *call, tl_dtype from, tl_dtype to) {
  if (call->result != to) return NULL;
  if (!call->op) return tl_cast_kernel(from, to);
  if (call->result != call->dtype && call->op->rule != TL_RULE_TEST) return NULL;
  const tl_kernel *kernel = tl_map_kernel(tl_opcode_of(call->op), call->dtype);
  return kernel->loop ? kernel : NULL;
}

/* A program of one step whose loop would merge to one axis comes down to one kernel call. */
static bool shortcut(const tl_call *call, const tl_tensor *output) {
  if (output->size >= TL_DEFER_FROM || !output->contiguous) return false;
  const void *operands[TL_MAX_OPERANDS];
  unsigned repeated = 0;
  tl_dtype from = call->dtype;
  for (int i = 0; i < call->arity; i++) {
    const tl_argument *argument = &call->arguments[i];
    const tl_tensor *tensor = argument->tensor;
    if (!tensor) {
      operands[i] = &argument->constant;
      repeated |= 1U << i;
      continue;
    }
    if (tensor->storage->pending || (call->op && tensor->dtype != argument->dtype)) return false;
    if (tensor->size == 1)
      repeated |= 1U << i;
    else if (tensor->size != output->size || !tensor->contiguous)
      return false;
    operands[i] = tl_element_at(tensor, 0);
    from = tensor->dtype;
  }
  const tl_kernel *kernel = only_kernel(call, from, output->dtype);
  if (kernel)
    tl_cpu->apply(kernel, tl_element_at(output, 0), operands, repeated | kernel->tag,
                  (size_t)output->size);
  return kernel != NULL;
}

typedef struct {
  const tl_source *source;
  tl_dtype dtype;
  const tl_tensor *output;
  const int *interrupt_flag;
} make_job;

static void make_block(const make_job *job, int64_t first) {
  alignas(64) char block[TL_SOURCE_BLOCK * sizeof(tl_element)];
  size_t count = (size_t)tl_min(TL_SOURCE_BLOCK, job->output->size - first);
  tl_cpu->dtypes[job->dtype]->make[job->source->kind](block, job->source, first, count);
  tl_cast_run(tl_element_at(job->output, first), job->output->dtype, block, job->dtype, count);
}

static void make_blocks(const void *context, tl_turn *turn) {
  const make_job *job = context;
  do {
    for (int64_t index = turn->begin; index < turn->end && !tl_is_raised(job->interrupt_flag);
         index++)
      make_block(job, index * TL_SOURCE_BLOCK);
  } while (tl_take_items(turn));
}

static tl_status make(const tl_source *source, tl_dtype dtype, const tl_tensor *output) {
  make_job job = {source, dtype, output, tl_local.interrupt_flag};
  double nanoseconds = (source->kind == TL_SOURCE_STEPS ? 0.1 : 0.5) * (double)output->size;
  tl_parallel(tl_threads_for(nanoseconds), tl_divide_up(output->size, TL_SOURCE_BLOCK), make_blocks,
              &job);
  return tl_check_interrupt(job.interrupt_flag);
}

const tl_backend tl_cpu_backend = {shortcut,        tl_cpu_map, tl_cpu_fold,
                                   tl_cpu_fold_run, make,       tl_cpu_describe};
