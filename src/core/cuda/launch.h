/* Finds, builds and launches kernels. */
#ifndef TL_CUDA_LAUNCHING_H
#define TL_CUDA_LAUNCHING_H

#include "cuda/form.h"

/* A kernel's parameter, as the words of its struct. */
typedef struct {
  int count;
  uint64_t words[3 * TL_MAX_AXES + (TL_MAX_LEAVES + 1) * (TL_MAX_AXES + 2) + 16];
} tl_parameter;

static inline void tl_append_word(tl_parameter *parameter, uint64_t word) {
  parameter->words[parameter->count++] = word;
}

void tl_append_struct(tl_parameter *parameter, const void *data, size_t bytes);

/* Sets a form's rank, index width, and how each tensor lies along the innermost axis. */
void tl_form_loop(const tl_loop *loop, tl_form *form);

/* Starts a parameter with the loop_parameters of kernels/cuda/loop.cuh. */
void tl_start_parameter(const tl_form *form, const tl_program *program, const tl_loop *loop,
                        tl_parameter *parameter);

/* A kernel that reads its program's inputs and `also_reads`, which may be NULL. */
typedef struct {
  const tl_form *form;
  const tl_program *program;
  bool finishes; /* it is the second kernel of its source */
  const tl_storage *writes, *also_reads;
  int64_t blocks;
} tl_launch;

/* Queues it on the current stream of the device that it writes to. */
tl_status tl_queue(const tl_launch *launch, tl_parameter *parameter);

enum { TL_MAX_USES = 20 };

/* A kernel that takes no program. Its source is a few definitions and then the #include of a file
 * in kernels/cuda/, and is the key that it is kept under. The lists end with NULLs. */
typedef struct {
  const char *source, *function;
  const tl_storage *writes[TL_MAX_USES], *reads[TL_MAX_USES];
  int64_t blocks;
} tl_plain_launch;

/* Queues it in the same way. The parameter is the kernel's one struct. */
tl_status tl_queue_plain(const tl_plain_launch *launch, void *parameter);

#endif
