/* .npy files: a signature, a version, a Python dictionary as text, and then the elements. */
#include "io/npy.h"
#include "base/numbers.h"
#include "io/formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SIGNATURE "\x93NUMPY"
enum { SIGNATURE_BYTES = 6, PREFIX_BYTES = 10, ALIGNMENT = 64, LONGEST_HEADER = 1 << 20 };

/* NumPy has no bfloat16. JAX and ml_dtypes save it as two opaque bytes, and so does this. */
static const char *const codes[TL_DTYPE_COUNT] = {
    [TL_BOOL] = "b1",   [TL_INT8] = "i1",    [TL_INT16] = "i2",    [TL_INT32] = "i4",
    [TL_INT64] = "i8",  [TL_UINT8] = "u1",   [TL_UINT16] = "u2",   [TL_UINT32] = "u4",
    [TL_UINT64] = "u8", [TL_FLOAT16] = "f2", [TL_BFLOAT16] = "V2", [TL_FLOAT32] = "f4",
    [TL_FLOAT64] = "f8"};

typedef struct {
  char *at; /* in text that ends with a 0 */
  tl_array_form form;
  bool is_column_major;
} header_reader;

static tl_status malformed(const header_reader *r) {
  return tl_invalid("the header is malformed at \"%.*s\"",
                    (int)tl_min(20, (int64_t)strcspn(r->at, "\n")), r->at);
}

static bool accept(header_reader *r, const char *word) {
  r->at += strspn(r->at, " \t\r\n");
  bool found = strncmp(r->at, word, strlen(word)) == 0;
  if (found) r->at += strlen(word);
  return found;
}

/* NULL if no string comes next. */
static const char *read_string(header_reader *r) {
  if (!accept(r, "'") && !accept(r, "\"")) return NULL;
  char *start = r->at, *end = strchr(start, start[-1]);
  if (!end) return NULL;
  *end = '\0';
  r->at = end + 1;
  return start;
}

static tl_status read_dtype(header_reader *r) {
  if (accept(r, "[")) return tl_invalid("tlua has no dtype for NumPy's records");
  const char *name = read_string(r);
  if (!name) return malformed(r);
  const char *code = name + (name[0] && strchr("<>|=", name[0]));
  r->form.is_big_endian = name[0] == '>';
  for (r->form.dtype = 0; r->form.dtype < TL_DTYPE_COUNT; r->form.dtype++)
    if (strcmp(code, codes[r->form.dtype]) == 0) return TL_OK;
  if (code[0] == 'O') return tl_invalid("it holds pickled Python objects, which tlua never loads");
  return tl_invalid("tlua has no dtype for NumPy's '%.40s'", name);
}

static tl_status read_order(header_reader *r) {
  r->is_column_major = accept(r, "True");
  return r->is_column_major || accept(r, "False") ? TL_OK : malformed(r);
}

/* Python 2 wrote an L after each length. */
static tl_status read_shape(header_reader *r) {
  tl_shape *shape = &r->form.shape;
  if (!accept(r, "(")) return malformed(r);
  while (!accept(r, ")")) {
    if (*r->at < '0' || *r->at > '9') return malformed(r);
    if (shape->ndim == TL_MAX_AXES)
      return tl_invalid("the array has more than the limit of %d axes", TL_MAX_AXES);
    errno = 0;
    shape->lengths[shape->ndim++] = strtoll(r->at, &r->at, 10);
    accept(r, "L");
    if (errno || (!accept(r, ",") && *r->at != ')')) return malformed(r);
  }
  return TL_OK;
}

static tl_status read_dictionary(header_reader *r) {
  enum { FIELDS = 3 };
  static const struct {
    const char *key;
    tl_status (*read)(header_reader *r);
  } fields[FIELDS] = {{"descr", read_dtype}, {"fortran_order", read_order}, {"shape", read_shape}};
  unsigned seen = 0;
  if (!accept(r, "{")) return malformed(r);
  while (!accept(r, "}")) {
    const char *key = read_string(r);
    int i = 0;
    while (key && i < FIELDS && strcmp(key, fields[i].key) != 0) i++;
    if (!key || i == FIELDS || seen >> i & 1 || !accept(r, ":")) return malformed(r);
    seen |= 1U << i;
    TL_TRY(fields[i].read(r));
    if (!accept(r, ",") && *r->at != '}') return malformed(r);
  }
  if (seen != (1U << FIELDS) - 1)
    return tl_invalid("the header lacks descr, fortran_order or shape");
  return accept(r, "") && !*r->at ? TL_OK : malformed(r);
}

static tl_status read_header(tl_input *input, tl_arena *arena, header_reader *r) {
  uint8_t prefix[PREFIX_BYTES + 2] = {0};
  uint32_t length;
  TL_TRY(tl_input_read(input, prefix, PREFIX_BYTES));
  if (memcmp(prefix, SIGNATURE, SIGNATURE_BYTES) != 0) return tl_invalid("this is not a .npy file");
  int major = prefix[SIGNATURE_BYTES], minor = prefix[SIGNATURE_BYTES + 1];
  if (major < 1 || major > 3 || minor)
    return tl_invalid("this is version %d.%d of .npy, and tlua reads 1.0, 2.0 and 3.0", major,
                      minor);
  if (major > 1) TL_TRY(tl_input_read(input, prefix + PREFIX_BYTES, 2));
  memcpy(&length, prefix + SIGNATURE_BYTES + 2, sizeof length);
  if (length > LONGEST_HEADER)
    return tl_invalid("the header claims to be %" PRIu32 " bytes long", length);
  TL_TRY(tl_input_take(input, arena, length, &r->at));
  return read_dictionary(r);
}

/* Column-major elements stay as they lie: they are the transpose of a row-major array. */
static tl_status reverse_axes(tl_arena *arena, tl_tensor **tensor) {
  int order[TL_MAX_AXES], ndim = (*tensor)->ndim;
  tl_tensor **slot;
  for (int axis = 0; axis < ndim; axis++) order[axis] = ndim - 1 - axis;
  TL_TRY(tl_arena_slot(arena, &slot));
  TL_TRY(tl_permute(*tensor, order, slot));
  *tensor = *slot;
  return TL_OK;
}

tl_status tl_npy_read(tl_input *input, tl_arena *arena, tl_data *value) {
  header_reader r = {0};
  tl_tensor *tensor;
  TL_TRY(read_header(input, arena, &r));
  tl_shape shape = r.form.shape;
  for (int axis = 0; r.is_column_major && axis < shape.ndim; axis++)
    r.form.shape.lengths[axis] = shape.lengths[shape.ndim - 1 - axis];
  TL_TRY(tl_array_read(input, arena, &r.form, &tensor));
  if (r.is_column_major) TL_TRY(reverse_axes(arena, &tensor));
  *value = tl_data_of_tensor(tensor);
  return TL_OK;
}

tl_status tl_npy_header(tl_arena *arena, const tl_tensor *tensor, tl_data *header) {
  char text[sizeof(tl_text) + 3 * (size_t)ALIGNMENT] = SIGNATURE "\1";
  tl_text shape = tl_shape_text(tensor);
  int used = PREFIX_BYTES +
             snprintf(text + PREFIX_BYTES, sizeof text - PREFIX_BYTES,
                      "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                      tl_width(tensor->dtype) == 1 ? '|' : '<', codes[tensor->dtype],
                      (int)strlen(shape.text) - 2, shape.text + 1, tensor->ndim == 1 ? "," : "");
  size_t total = (size_t)tl_round_up(used + 1, ALIGNMENT);
  memset(text + used, ' ', total - (size_t)used);
  text[total - 1] = '\n';
  memcpy(text + SIGNATURE_BYTES + 2, &(uint16_t){(uint16_t)(total - PREFIX_BYTES)}, 2);
  return tl_arena_text(arena, text, total, header);
}

tl_status tl_read_npy(tl_loading *loading) {
  return tl_npy_read(&loading->input, loading->arena, &loading->document->value);
}

tl_status tl_write_npy(tl_saving *saving) {
  tl_data header;
  TL_TRY(tl_npy_header(&saving->arena, saving->value.tensor, &header));
  TL_TRY(tl_output_write(&saving->output, header.text, header.count));
  return tl_array_write(&saving->output, saving->value.tensor);
}
