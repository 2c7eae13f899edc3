/* Runs a program into a tensor: picks the tiles that suit the layouts, and shares them out. */
#include "base/local.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cpu/cpu.h"
#include "cpu/schedule.h"

enum {
  PLAIN_TILE = 8192,       /* elements, when nothing is gathered */
  GATHER_BYTES = 16 << 10, /* for all that a tile gathers */
  SMALLEST_TILE = 256,
  LONG_ROW_BYTES = 1024, /* from here, a kernel call for each row beats gathering */
  PANEL_ROW_BYTES = 256, /* that a transposed input supplies from each of its own rows */
  PANEL_BYTES = 128 << 10
};

/* Bytes for each element that go through scratch, if runs span this many axes. */
static int gathered_width(const tl_loop *loop, int depth) {
  int width = tl_is_run(loop, &loop->output, depth, 1) ? 0 : loop->output.width;
  for (int i = 0; i < loop->input_count; i++)
    if (tl_needs_gathering(loop, &loop->inputs[i], depth)) width += loop->inputs[i].width;
  return width;
}

static int64_t tile_size(int gathered) {
  return gathered ? tl_max(GATHER_BYTES / gathered, SMALLEST_TILE) : PLAIN_TILE;
}

static void choose_tiles(tl_loop *loop, tl_schedule *schedule) {
  int width, across = tl_transposed_axis(loop, &width);
  int64_t row = loop->lengths[0];
  schedule->by_rows = false;
  if (across && row >= 32) {
    int64_t rows = tl_min(loop->lengths[across], PANEL_ROW_BYTES / width);
    tl_swap_axes(loop, 1, across);
    tl_tile_in_panels(loop, rows, PANEL_BYTES / width / rows, &schedule->tiling);
    schedule->by_rows = true;
  } else if (loop->ndim > 1 && row * loop->output.width >= LONG_ROW_BYTES) {
    tl_tile_in_order(loop, 2, tile_size(gathered_width(loop, 1)), &schedule->tiling);
    schedule->by_rows = schedule->tiling.depth == 2;
  } else {
    tl_tile_in_order(loop, loop->ndim, tile_size(gathered_width(loop, loop->ndim)),
                     &schedule->tiling);
  }
}

static int schedule_map(const tl_program *program, tl_loop *loop, tl_schedule *schedule) {
  schedule->program = program;
  schedule->loop = loop;
  schedule->sink = TL_SINK_STORE;
  choose_tiles(loop, schedule);
  tl_complete_schedule(schedule);
  return tl_threads_for(tl_nanoseconds(schedule));
}

typedef struct {
  tl_schedule schedule;
  char *scratch;
} map_job;

static void map_tiles(const void *context, tl_turn *turn) {
  const map_job *job = context;
  const tl_schedule *schedule = &job->schedule;
  tl_worker worker;
  tl_tile tile;
  tl_start_worker(&worker, schedule, job->scratch + (size_t)turn->thread * schedule->scratch_bytes);
  do {
    tl_seek_tile(schedule->loop, &schedule->tiling, TL_ALL_AXES, turn->begin, &tile);
    for (int64_t index = turn->begin; index < turn->end; index++) {
      if (tl_is_raised(schedule->loop->interrupt_flag)) break;
      tl_compute_tile(&worker, &tile);
      tl_next_tile(schedule->loop, &schedule->tiling, TL_ALL_AXES, &tile);
    }
  } while (tl_take_items(turn));
  if (schedule->sink == TL_SINK_STREAM) tl_cpu->fence();
}

tl_status tl_cpu_map(const tl_program *program, tl_loop *loop, const tl_tensor *output) {
  (void)output; /* the loop says where it is */
  map_job job;
  int threads = schedule_map(program, loop, &job.schedule);
  job.scratch = tl_scratch((size_t)threads * job.schedule.scratch_bytes);
  if (!job.scratch) return TL_NO_MEMORY;
  tl_parallel(threads, tl_count_tiles(loop, &job.schedule.tiling, TL_ALL_AXES), map_tiles, &job);
  return tl_check_interrupt(loop->interrupt_flag);
}

void tl_cpu_describe(const tl_program *program, tl_loop *loop, FILE *text) {
  tl_schedule schedule;
  int threads = schedule_map(program, loop, &schedule), gathered = 0;
  for (int index = 0; index < program->count; index++)
    gathered += program->values[index].kind == TL_VALUE_INPUT &&
                schedule.places[index].kind == TL_PLACE_TILE;
  threads = (int)tl_min(threads, tl_count_tiles(loop, &schedule.tiling, TL_ALL_AXES));
  fprintf(text, "loop: %s in tiles of %s, gathering %d of %d inputs, %s, %d thread%s%s",
          tl_lengths_text(loop->lengths, loop->ndim).text,
          tl_lengths_text(schedule.tiling.extents, schedule.tiling.depth).text, gathered,
          program->input_count, tl_cpu->name, threads, threads == 1 ? "" : "s",
          schedule.sink == TL_SINK_STREAM ? ", streaming stores" : "");
}
