/* Launches the sorts, searches, counts and running totals. */
#include "expr/ordering.h"
#include "base/numbers.h"
#include "cuda/launch.h"
#include "kernels/cuda/ordering.h"

enum { SOURCE_BYTES = 256 };

static void *start_of(const tl_tensor *tensor) { return tensor ? tl_element_at(tensor, 0) : NULL; }

/* ---- Sorting ---- */

static tl_runs runs_of(const tl_sorting *job, int64_t span) {
  int64_t count = tl_divide_up(job->length, span), held = tl_min(span, job->kept);
  int64_t pitch = (count - 1) * held + tl_min(held, job->length - (count - 1) * span);
  return (tl_runs){.count = count, span, held, pitch};
}

typedef struct {
  const tl_sorting *job;
  char source[SOURCE_BYTES];
  int64_t key_bytes, position_bytes;
  int64_t entries;     /* in each of the two halves of the scratch memory */
  tl_storage *scratch; /* NULL if one pass does it all */
  tl_sort_parameters parameters;
} sort_plan;

/* The passes take turns at the two halves, each of which holds keys and then positions. */
static tl_status queue_pass(sort_plan *plan, int pass, int64_t span) {
  const tl_sorting *job = plan->job;
  tl_sort_parameters *parameters = &plan->parameters;
  parameters->from = parameters->to;
  tl_runs *to = &parameters->to;
  *to = runs_of(job, span);
  tl_plain_launch launch = {plan->source, pass ? "merge_runs" : "sort_tiles",
                            .reads = {job->source->storage, plan->scratch}};
  int writes = 0;
  if (to->count > 1) {
    char *half = plan->scratch->data + pass % 2 * (plan->scratch->bytes / 2);
    to->keys = half;
    to->positions = half + plan->entries * plan->key_bytes;
    launch.writes[writes++] = plan->scratch;
  } else {
    if (job->values) launch.writes[writes++] = job->values->storage;
    if (job->positions) launch.writes[writes++] = job->positions->storage;
  }
  int64_t runs = job->rows * (int64_t)to->count;
  launch.blocks = pass ? runs * tl_divide_up((int64_t)to->held, TL_SORT_TILE)
                       : tl_divide_up(runs, TL_SORT_TILE / span);
  return tl_queue_plain(&launch, parameters);
}

static tl_status sort(const tl_sorting *job) {
  int64_t span = (int64_t)1 << tl_min(tl_shift_for(job->length), TL_SORT_SHIFT);
  sort_plan plan = {job, .key_bytes = tl_max(job->coding.width, 4),
                    .position_bytes = job->length > UINT32_MAX ? 8 : 4,
                    .entries = tl_round_up(job->rows * (int64_t)runs_of(job, span).pitch, 64),
                    .parameters = {start_of(job->source), start_of(job->values),
                                   start_of(job->positions), job->rows, job->length, job->origin,
                                   .coding = job->coding}};
  snprintf(plan.source, sizeof plan.source,
           "#define ELEMENT int%d_t\n#define KEY int%d_t\n#define GREATEST_KEY INT%d_MAX\n"
           "#define POSITION uint%d_t\n#include \"kernels/cuda/sort.cuh\"\n",
           8 * (int)job->coding.width, 8 * (int)plan.key_bytes, 8 * (int)plan.key_bytes,
           8 * (int)plan.position_bytes);
  if (span < job->length)
    TL_TRY(tl_storage_new((size_t)(2 * plan.entries * (plan.key_bytes + plan.position_bytes)),
                          tl_device_of(job->source), &plan.scratch));
  tl_status status = queue_pass(&plan, 0, span);
  for (int pass = 1; !status && span < job->length; pass++)
    status = queue_pass(&plan, pass, span *= 2);
  if (plan.scratch) tl_storage_release(plan.scratch);
  return status;
}

/* ---- Searching and counting ---- */

static tl_status search(const tl_searching *job) {
  char source[SOURCE_BYTES];
  snprintf(source, sizeof source, "#define ELEMENT int%d_t\n#include \"kernels/cuda/search.cuh\"\n",
           8 * (int)job->coding.width);
  tl_search_parameters parameters = {start_of(job->sorted),
                                     start_of(job->values),
                                     start_of(job->found),
                                     job->length,
                                     job->count,
                                     job->values->size,
                                     job->kind,
                                     job->origin,
                                     job->coding};
  tl_plain_launch launch = {source,
                            "search",
                            {job->found->storage},
                            {job->sorted->storage, job->values->storage},
                            tl_divide_up(job->values->size, TL_BLOCK_THREADS)};
  return tl_queue_plain(&launch, &parameters);
}

static tl_status tally(const tl_tensor *positions, int64_t origin, const tl_tensor *totals) {
  tl_tally_parameters parameters = {start_of(positions), start_of(totals), positions->size,
                                    totals->size, origin};
  tl_plain_launch launch = {"#include \"kernels/cuda/tally.cuh\"\n",
                            "tally",
                            {totals->storage},
                            {positions->storage},
                            tl_divide_up(positions->size, TL_TALLY_TILE)};
  return tl_queue_plain(&launch, &parameters);
}

/* ---- Running totals ---- */

enum {
  WARP = 32,
  STEPS_IN_SEGMENT = 8,
  ENOUGH_THREADS = 1 << 16, /* to fill a device, so that lines need not be cut */
  FEWEST_SIDE_BY_SIDE = 8
};

static const char *c_type_of(tl_dtype dtype) {
  static const char *const names[] = {
#define DTYPE(name, constant, type, ...) #type,
#include "kernels/dtypes.def"
#undef DTYPE
  };
  return names[dtype == TL_INT64 ? TL_UINT64 : dtype == TL_BOOL ? TL_UINT8 : dtype];
}

static tl_dtype carrier_of(const tl_scanning *job) {
  return tl_is_float(job->source->dtype) ? TL_FLOAT64 : TL_UINT64;
}

/* With parts, a first pass leaves each segment's total there. */
static tl_status queue_scan(const tl_scanning *job, int team, int64_t segment_length,
                            const tl_tensor *parts, bool is_last) {
  char source[SOURCE_BYTES];
  snprintf(source, sizeof source,
           "#define INPUT %s\n#define TOTAL %s\n#define OUTPUT %s\n#define MULTIPLIES %d\n"
           "#define TEAM %d\n#include \"kernels/cuda/scan.cuh\"\n",
           c_type_of(job->source->dtype), c_type_of(carrier_of(job)), c_type_of(job->totals->dtype),
           job->multiplies, team);
  int64_t segments = tl_divide_up(job->length, segment_length);
  int64_t teams = job->outer * segments * job->inner;
  tl_scan_parameters parameters = {start_of(job->source),
                                   is_last ? start_of(job->totals) : NULL,
                                   start_of(parts),
                                   job->length,
                                   job->inner,
                                   segments,
                                   segment_length,
                                   teams,
                                   job->skips_first};
  tl_plain_launch launch = {source,
                            "scan",
                            {(is_last ? job->totals : parts)->storage},
                            {job->source->storage, is_last && parts ? parts->storage : NULL},
                            tl_divide_up(teams * team, TL_BLOCK_THREADS)};
  return tl_queue_plain(&launch, &parameters);
}

/* The segments' totals are scanned in place, as no thread reads what another writes. */
static tl_status scan(const tl_scanning *job) {
  int team = job->inner < FEWEST_SIDE_BY_SIDE && job->length >= WARP ? WARP : 1;
  int64_t lines = job->outer * job->inner, each = (int64_t)team * TL_SCAN_ITEMS * STEPS_IN_SEGMENT;
  if (job->length <= each || lines * team >= ENOUGH_THREADS)
    return queue_scan(job, team, job->length, NULL, true);
  int64_t segments = tl_divide_up(job->length, each);
  tl_layout layout;
  tl_tensor *parts;
  TL_TRY(tl_dense_layout(&(int64_t){lines * segments}, 1, NULL, &layout));
  TL_TRY(tl_tensor_new(&layout, tl_type_beside(job->source, carrier_of(job)), &parts));
  tl_status status = queue_scan(job, team, each, parts, false);
  if (!status)
    status = scan(
        &(tl_scanning){parts, parts, job->outer, segments, job->inner, job->multiplies, false});
  if (!status) status = queue_scan(job, team, each, parts, true);
  tl_release(parts);
  return status;
}

const tl_ordering tl_cuda_ordering = {.sort = sort, .search = search, .scan = scan, .tally = tally};
