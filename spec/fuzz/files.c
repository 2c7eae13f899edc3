/* A libFuzzer target for the readers of files. It loads each input as every format, and checks
 * that whatever loads comes back the same from a .safetensors file. In a build by Clang with
 * CFLAGS=-fsanitize=address,undefined,fuzzer-no-link:
 *   clang -fsanitize=address,undefined,fuzzer -D_GNU_SOURCE -Iinclude spec/fuzz/files.c \
 *     build/libtlua_core.a -lsleef -lm
 *   mkdir corpus && build/tlua spec/fuzz/write_samples.lua corpus
 *   ./a.out -max_total_time=60 corpus */
#include <tlua/tensor.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

typedef struct {
  int descriptor;
  char path[32];
} memory_file;

static memory_file file_of(const uint8_t *bytes, size_t count) {
  memory_file file = {.descriptor = memfd_create("input", 0)};
  if (write(file.descriptor, bytes, count) != (ssize_t)count) abort();
  snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
  return file;
}

static bool is_same(const tl_data *a, const tl_data *b) {
  if (a->kind != b->kind || a->count != b->count) return false;
  if (a->kind == TL_DATA_NUMBER)
    return a->number.kind == b->number.kind && a->number.integer == b->number.integer;
  if (a->kind == TL_DATA_TEXT) return memcmp(a->text, b->text, a->count) == 0;
  if (a->kind == TL_DATA_TENSOR)
    return tl_dtype_of(a->tensor) == tl_dtype_of(b->tensor) &&
           tl_size(a->tensor) == tl_size(b->tensor);
  for (size_t i = 0; a->kind != TL_DATA_NULL && i < a->count * (a->kind == TL_DATA_MAP ? 2 : 1);
       i++)
    if (!is_same(&a->items[i], &b->items[i])) return false;
  return true;
}

/* Inside a list the value has a layout, which keeps the order of its keys. */
static void check_round_trip(const tl_data *value) {
  memory_file file = file_of((const uint8_t *)"", 0);
  tl_data list = {TL_DATA_LIST, 1, .items = value};
  tl_document *back = NULL;
  if (tl_save(file.path, list, &(tl_save_options){.format = "safetensors"}) == TL_OK) {
    tl_status status = tl_load(file.path, &(tl_load_options){.format = "safetensors"}, &back);
    if (status ? status != TL_NO_MEMORY : !is_same(&list, &back->value)) abort();
  }
  tl_document_free(back);
  close(file.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
  static const char *const formats[] = {"npy", "npz", "safetensors", "json",
                                        "idx", "png", "jpeg",        NULL};
  memory_file file = file_of(bytes, count);
  tl_set_memory_limit(64 << 20);
  for (const char *const *format = formats; *format; format++) {
    tl_document *document;
    if (tl_load(file.path, &(tl_load_options){.format = *format}, &document)) continue;
    check_round_trip(&document->value);
    tl_document_free(document);
  }
  close(file.descriptor);
  if (tl_memory().live) abort();
  return 0;
}
