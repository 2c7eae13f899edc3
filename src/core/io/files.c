/* tl_save and tl_load: choose the format, check the values, and own the file while it is worked on.
 */
#include "io/formats.h"
#include "io/values.h"
#include "ops/create.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
  const char *name, *other_name;
  tl_format_reader *read;
  tl_format_writer *write;
  const char *library; /* without which it has neither */
  bool holds_tables;
} file_format;

static const file_format formats[] = {
    {"npy", .read = tl_read_npy, tl_write_npy},
    {"npz", .read = tl_read_npz, tl_write_npz, "libzip", true},
    {"safetensors", .read = tl_read_safetensors, tl_write_safetensors, .holds_tables = true},
    {"json", .read = tl_read_json, tl_write_json, .holds_tables = true},
    {"idx", .read = tl_read_idx, tl_write_idx},
    {"png", .read = tl_read_png, tl_write_png, "libpng"},
    {"jpeg", "jpg", tl_read_jpeg, tl_write_jpeg, "libjpeg", false},
    {.name = "csv"},
    {.name = "tsv"},
    {.name = "txt"},
    {0},
};

static const char *const KNOWN = "npy npz safetensors json idx png jpeg csv tsv txt";

bool tl_ends_with(const char *path, const char *ending) {
  size_t length = strlen(path), wanted = strlen(ending);
  return length >= wanted && strcasecmp(path + length - wanted, ending) == 0;
}

tl_status tl_blame(tl_status status, const char *name) {
  if (!status || status == TL_INTERRUPTED) return status;
  char message[1024];
  snprintf(message, sizeof message, "%s", tl_last_error());
  return tl_fail(status, "'%.400s': %s", name, message);
}

/* MNIST and its kin have names such as train-images-idx3-ubyte.gz. */
static const char *extension_of(const char *path) {
  static const char *const idx_endings[] = {"-ubyte", "-ubyte.gz", ".idx.gz", NULL};
  for (const char *const *ending = idx_endings; *ending; ending++)
    if (tl_ends_with(path, *ending)) return "idx";
  const char *dot = strrchr(path, '.');
  return dot ? dot + 1 : "";
}

static tl_status find_format(const char *path, const char *format, const file_format **found) {
  const char *name = format ? format : extension_of(path);
  for (*found = formats; (*found)->name; ++*found)
    if (strcasecmp(name, (*found)->name) == 0 ||
        ((*found)->other_name && strcasecmp(name, (*found)->other_name) == 0))
      return TL_OK;
  if (format) return tl_invalid("unknown format '%.40s' (known: %s)", format, KNOWN);
  return tl_invalid("the name '%.400s' shows no format; give the option format (known: %s)", path,
                    KNOWN);
}

tl_status tl_file_format(const char *path, const char *format, const char **name) {
  const file_format *found;
  TL_TRY(find_format(path, format, &found));
  *name = found->name;
  return TL_OK;
}

static tl_status find_usable_format(const char *path, const char *format,
                                    const file_format **found) {
  TL_TRY(tl_init());
  TL_TRY(find_format(path, format, found));
  if ((*found)->read) return TL_OK;
  if ((*found)->library) return tl_built_without((*found)->library);
  return tl_invalid("a %s file is a text table, for the functions of <tlua/table.h>",
                    (*found)->name);
}

/* The formats' libraries report a failed allocation as a bad file, or in words of their own. */
static tl_status unless_short_of_memory(tl_status status) {
  return status == TL_INVALID && errno == ENOMEM ? tl_fail(TL_NO_MEMORY, "out of memory") : status;
}

tl_status tl_save(const char *path, tl_data value, const tl_save_options *options) {
  const file_format *format;
  tl_saving saving;
  saving.options = options ? *options : (tl_save_options){0};
  saving.arena = (tl_arena){0};
  saving.value = value;
  TL_TRY(find_usable_format(path, saving.options.format, &format));
  TL_TRY(tl_check_data(&value, TL_MAX_NESTING));
  if (!format->holds_tables && value.kind != TL_DATA_TENSOR)
    return tl_invalid("the format %s holds one tensor; npz, safetensors and json hold tables",
                      format->name);
  TL_TRY(tl_output_open(path, &saving.output));
  errno = 0;
  tl_status status =
      tl_output_close(&saving.output, unless_short_of_memory(format->write(&saving)));
  tl_arena_free(&saving.arena);
  return tl_without_retry(status, !saving.output.temporary[0]);
}

typedef struct {
  tl_document document;
  tl_arena arena;
} owning_document;

static tl_status move_tensors(tl_arena *arena, tl_data *value, tl_device device) {
  for (size_t i = 0; i < tl_item_count(value); i++)
    TL_TRY(move_tensors(arena, (tl_data *)&value->items[i], device));
  if (value->kind != TL_DATA_TENSOR) return TL_OK;
  tl_tensor **slot;
  TL_TRY(tl_arena_slot(arena, &slot));
  TL_TRY(tl_to(value->tensor, device, slot));
  value->tensor = *slot;
  return TL_OK;
}

static tl_status read_file(const char *path, const file_format *format, tl_loading *loading) {
  TL_TRY(tl_input_open(path, &loading->input));
  errno = 0;
  tl_status status = loading->input.size ? unless_short_of_memory(format->read(loading))
                                         : tl_invalid("the file is empty");
  tl_input_close(&loading->input);
  if (!status && loading->options.device != TL_CPU)
    status = move_tensors(loading->arena, &loading->document->value, loading->options.device);
  return tl_without_retry(status, loading->input.was_pipe);
}

tl_status tl_load(const char *path, const tl_load_options *options, tl_document **result) {
  const file_format *format;
  tl_load_options chosen = options ? *options : (tl_load_options){0};
  TL_TRY(find_usable_format(path, chosen.format, &format));
  TL_TRY(tl_check_type((tl_type){TL_BOOL, chosen.device}));
  owning_document *made = calloc(1, sizeof *made);
  if (!made) return tl_fail(TL_NO_MEMORY, "out of memory");
  tl_loading loading = {.arena = &made->arena, .options = chosen, .document = &made->document};
  tl_status status = read_file(path, format, &loading);
  if (status)
    tl_document_free(&made->document);
  else
    *result = &made->document;
  return tl_blame(status, path);
}

void tl_document_free(tl_document *document) {
  if (!document) return;
  tl_arena_free(&((owning_document *)document)->arena);
  free(document);
}

tl_status tl_load_tensor(const char *path, const tl_load_options *options, tl_tensor **result) {
  tl_document *document;
  TL_TRY(tl_load(path, options, &document));
  bool is_tensor = document->value.kind == TL_DATA_TENSOR;
  if (is_tensor) *result = tl_retain((tl_tensor *)document->value.tensor);
  tl_document_free(document);
  return is_tensor ? TL_OK : tl_invalid("'%.400s' holds something other than one tensor", path);
}
