/* Prints a tensor as nested braces with aligned columns, followed by its dtype and shape. Of a
 * large one, only the corners are read. */
#include "base/numbers.h"
#include "base/writer.h"
#include "tensor/scalar.h"
#include "tensor/tensor.h"

#include <math.h>

enum { MOST_SHOWN = 1000, EDGE = 3, LINE_WIDTH = 80, MOST_DECIMALS = 6, CELL_BYTES = 48 };

typedef struct {
  const tl_tensor *tensor;
  int64_t heads[TL_MAX_AXES], tails[TL_MAX_AXES]; /* positions shown at each end of each axis */
  int count, printed;
  tl_scalar values[MOST_SHOWN];
  bool scientific;
  int decimals, width;
  FILE *text;
} printer;

static int64_t shown_count(const printer *p) {
  int64_t count = 1;
  for (int axis = 0; axis < p->tensor->ndim; axis++) count *= p->heads[axis] + p->tails[axis];
  return count;
}

static void show_ends(printer *p, int axis, int64_t head, int64_t tail) {
  bool whole = p->tensor->lengths[axis] <= head + tail;
  p->heads[axis] = whole ? p->tensor->lengths[axis] : head;
  p->tails[axis] = whole ? 0 : tail;
}

/* With many axes even the corners are too many, and the outer axes give way first. */
static void choose_positions(printer *p) {
  int ndim = p->tensor->ndim;
  for (int axis = 0; axis < ndim; axis++)
    show_ends(p, axis, p->tensor->size > MOST_SHOWN ? EDGE : MOST_SHOWN, EDGE);
  for (int tail = 1; tail >= 0; tail--)
    for (int axis = 0; axis < ndim && shown_count(p) > MOST_SHOWN; axis++)
      show_ends(p, axis, 1, tail);
}

static tl_status read_values(printer *p) {
  const tl_tensor *tensor = p->tensor;
  int64_t offsets[MOST_SHOWN];
  p->count = (int)shown_count(p);
  for (int index = 0; index < p->count; index++) {
    int64_t rest = index, offset = 0;
    for (int axis = tensor->ndim - 1; axis >= 0; axis--) {
      int64_t shown = p->heads[axis] + p->tails[axis], place = rest % shown;
      if (place >= p->heads[axis]) place += tensor->lengths[axis] - shown;
      offset += place * tl_strides_of(tensor)[axis];
      rest /= shown;
    }
    offsets[index] = offset;
  }
  return tl_fetch(tensor, offsets, p->count, p->values);
}

static int write_cell(const printer *p, tl_scalar value, char *cell) {
  if (value.kind == TL_BOOLEAN) return snprintf(cell, CELL_BYTES, value.integer ? "true" : "false");
  if (value.kind == TL_INTEGER)
    return snprintf(cell, CELL_BYTES, p->tensor->dtype == TL_UINT64 ? "%" PRIu64 : "%" PRId64,
                    value.integer);
  if (isnan(value.real)) return snprintf(cell, CELL_BYTES, "nan");
  return snprintf(cell, CELL_BYTES, p->scientific ? "%.*e" : "%.*f", p->decimals, value.real);
}

static bool reads_back(const printer *p, tl_scalar value) {
  char cell[CELL_BYTES];
  alignas(8) char element[8];
  write_cell(p, value, cell);
  tl_store_scalar(p->tensor->dtype, tl_real(strtod(cell, NULL)), element);
  return isnan(value.real) || tl_load_scalar(p->tensor->dtype, element).real == value.real;
}

/* All floats get the same notation, and no more decimals than it takes to tell what they are. */
static void choose_notation(printer *p) {
  double largest = 0, smallest = INFINITY;
  for (int i = 0; i < p->count; i++) {
    double size = fabs(p->values[i].real);
    if (!isfinite(size) || size == 0) continue;
    largest = fmax(largest, size);
    smallest = fmin(smallest, size);
  }
  p->scientific = largest >= 1e9 || largest < 1e-3 || smallest < 1e-5;
  if (largest == 0) p->scientific = false;
  int most = p->scientific ? MOST_DECIMALS - 2 : MOST_DECIMALS;
  p->decimals = 1;
  for (int i = 0; i < p->count; i++)
    while (p->decimals < most && !reads_back(p, p->values[i])) p->decimals++;
}

static void separate(const printer *p, int axis, int64_t place) {
  int inner = p->tensor->ndim - 1 - axis;
  int64_t per_line = tl_max((LINE_WIDTH - p->tensor->ndim) / (p->width + 2), 2 * EDGE + 1);
  if (inner == 0 && place % per_line)
    fputs(", ", p->text);
  else
    fprintf(p->text, ",\n%s%*s", inner > 1 ? "\n" : "", axis + 1, "");
}

static void print_axis(printer *p, int axis) {
  if (axis == p->tensor->ndim) {
    char cell[CELL_BYTES];
    write_cell(p, p->values[p->printed++], cell);
    fprintf(p->text, "%*s", p->width, cell);
    return;
  }
  int64_t shown = p->heads[axis] + p->tails[axis];
  bool has_gap = shown < p->tensor->lengths[axis];
  fputc('{', p->text);
  for (int64_t place = 0; place < shown + has_gap; place++) {
    if (place) separate(p, axis, place);
    if (place == p->heads[axis])
      fputs("...", p->text);
    else
      print_axis(p, axis + 1);
  }
  fputc('}', p->text);
}

static void print_values(printer *p) {
  char cell[CELL_BYTES];
  if (tl_is_float(p->tensor->dtype)) choose_notation(p);
  for (int i = 0; i < p->count; i++)
    p->width = (int)tl_max(p->width, write_cell(p, p->values[i], cell));
  print_axis(p, 0);
}

tl_status tl_format(const tl_tensor *tensor, char **text) {
  printer p = {.tensor = tensor};
  tl_writer writer;
  TL_TRY(tl_eval(tensor));
  choose_positions(&p);
  TL_TRY(read_values(&p));
  TL_TRY(tl_writer_open(&writer));
  p.text = writer.file;
  if (tensor->size)
    print_values(&p);
  else
    fputs("{}", p.text);
  fprintf(p.text, "  %s %s", tl_dtype_name(tensor->dtype), tl_shape_text(tensor).text);
  if (tl_device_of(tensor) != TL_CPU)
    fprintf(p.text, " on %s", tl_device_name(tl_device_of(tensor)));
  return tl_writer_close(&writer, text);
}
