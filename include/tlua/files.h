/* Reading and writing files: arrays, nested tables of them, JSON and images. docs/files.md says
 * what each format holds. Text tables have a header of their own, <tlua/table.h>. */
#ifndef TLUA_FILES_API_H
#define TLUA_FILES_API_H

#include <tlua/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- What a file holds ---- */

enum { TL_MAX_NESTING = 100 }; /* lists and maps within each other */

typedef enum {
  TL_DATA_NULL,
  TL_DATA_NUMBER, /* or a boolean */
  TL_DATA_TEXT,   /* `count` bytes; loaded ones are followed by a 0 */
  TL_DATA_TENSOR,
  TL_DATA_LIST, /* `count` items */
  TL_DATA_MAP   /* 2 * `count` items: a key, which is text or an integer, and then its value */
} tl_data_kind;

/* A tree that owns nothing. The keys of a map all differ. */
typedef struct tl_data {
  tl_data_kind kind;
  size_t count;
  union {
    tl_scalar number;
    const char *text;
    const tl_tensor *tensor;
    const struct tl_data *items;
  };
} tl_data;

tl_data tl_data_of_text(const char *text);
tl_data tl_data_of_tensor(const tl_tensor *tensor);

/* The value of a key in a map. NULL if the key is missing, or if `map` is NULL or no map. */
const tl_data *tl_data_find(const tl_data *map, const char *key);

/* ---- Saving and loading ---- */

/* The usual name of a format: "npy", "npz", "safetensors", "json", "idx", "png", "jpeg", "csv",
 * "tsv" or "txt". It comes from `format` or, if that is NULL, from the path. */
tl_status tl_file_format(const char *path, const char *format, const char **name);

/* Zeros give the defaults. A format ignores the options of others. */
typedef struct {
  const char *format;
  tl_data metadata; /* safetensors: a map of text to text */
  bool compress;    /* npz and idx; an idx path that ends in .gz implies it */
  int indent;       /* json: spaces for each level, up to 16; 0 writes one line */
  int quality;      /* jpeg: 1 to 100; 0 means 90 */
} tl_save_options;

/* Replaces the file only once the new one is complete. `options` may be NULL. */
tl_status tl_save(const char *path, tl_data value, const tl_save_options *options);

typedef struct {
  const char *format;
  tl_device device;
  bool flat; /* npz and safetensors: give each array by its name, whatever was nested */
} tl_load_options;

/* It owns all that its values point to. To keep one of its tensors, retain it. */
typedef struct {
  tl_data value;
  tl_data metadata; /* a map, or null if the file has none */
} tl_document;

tl_status tl_load(const char *path, const tl_load_options *options, tl_document **result);
void tl_document_free(tl_document *document); /* accepts NULL */

/* For a file that holds one tensor. */
tl_status tl_load_tensor(const char *path, const tl_load_options *options, tl_tensor **result);

/* Makes bytes that are already in a format the file's contents, as safely as any other save. */
tl_status tl_save_bytes(const char *path, const void *bytes, size_t count);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
