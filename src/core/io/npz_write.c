/* Writes .npz files. libzip pulls each member from one callback and pushes the archive to another,
 * so only one tensor at a time is ever packed. */
#include "base/local.h"
#include "base/numbers.h"
#include "io/formats.h"
#include "io/gzip.h"
#include "io/nesting.h"
#include "io/npy.h"
#include "io/npz.h"

#include <errno.h>
#include <string.h>

/* Every member is dated 1980, where zip's calendar starts, so that equal values give equal files.
 */
enum { EARLY_1980 = 315662400, BUFFER_BYTES = 256 << 10 };

typedef struct {
  tl_saving *saving;
  FILE *file;
  tl_status status; /* of a callback that failed */
} archive_sink;

typedef struct {
  archive_sink *sink;
  const tl_tensor *tensor;
  tl_tensor *packed; /* while the member is open */
  tl_data header;
  size_t position;
} member_source;

static zip_int64_t give_error(void *data, int code) {
  memcpy(data, (int[]){code, 0}, 2 * sizeof(int));
  return 2 * sizeof(int);
}

static zip_int64_t outcome(archive_sink *sink, tl_status status, zip_int64_t result) {
  if (status) sink->status = status;
  return status ? -1 : result;
}

static zip_int64_t read_member(member_source *member, char *bytes, size_t room) {
  size_t header = member->header.count, at = member->position;
  size_t end = at < header ? header : header + tl_bytes_of(member->packed);
  size_t count = room < end - at ? room : end - at;
  if (count)
    memcpy(bytes,
           at < header ? member->header.text + at
                       : tl_element_at(member->packed, 0) + (at - header),
           count);
  member->position += count;
  return outcome(member->sink, tl_check_interrupt(tl_local.interrupt_flag), (zip_int64_t)count);
}

static zip_int64_t describe_member(const member_source *member, zip_stat_t *facts) {
  tl_zip.zip_stat_init(facts);
  facts->valid = ZIP_STAT_SIZE | ZIP_STAT_MTIME;
  facts->size = member->header.count + tl_bytes_of(member->tensor);
  facts->mtime = EARLY_1980;
  return sizeof *facts;
}

static zip_int64_t serve_member(void *context, void *data, zip_uint64_t length,
                                zip_source_cmd_t command) {
  member_source *member = context;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
  case ZIP_SOURCE_STAT: return describe_member(member, data);
  case ZIP_SOURCE_OPEN:
    return outcome(member->sink, tl_array_pack(member->tensor, &member->packed), 0);
  case ZIP_SOURCE_READ: return read_member(member, data, length);
  case ZIP_SOURCE_ERROR: return give_error(data, ZIP_ER_READ);
  default: /* closing or freeing */
    tl_release(member->packed);
    member->packed = NULL;
    member->position = 0;
    return 0;
  }
}

static zip_int64_t after_writing(archive_sink *sink, bool has_failed, zip_int64_t result) {
  return outcome(sink, has_failed ? tl_output_failure(&sink->saving->output) : TL_OK, result);
}

/* To libzip this is an existing, empty archive. Committing it is left to tl_output_close. */
static zip_int64_t serve_archive(void *context, void *data, zip_uint64_t length,
                                 zip_source_cmd_t command) {
  archive_sink *sink = context;
  const zip_source_args_seek_t *seek = data;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
  case ZIP_SOURCE_STAT:
    *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE};
    return sizeof(zip_stat_t);
  case ZIP_SOURCE_WRITE:
    return after_writing(sink, fwrite(data, 1, length, sink->file) != length, (zip_int64_t)length);
  case ZIP_SOURCE_SEEK_WRITE:
    return after_writing(sink, fseeko(sink->file, seek->offset, seek->whence), 0);
  case ZIP_SOURCE_TELL_WRITE: return ftello(sink->file);
  case ZIP_SOURCE_ERROR: return give_error(data, ZIP_ER_WRITE);
  default: return 0;
  }
}

static tl_status zip_failure(const archive_sink *sink, zip_t *archive) {
  return sink->status ? sink->status
                      : tl_invalid("libzip failed: %s", tl_zip.zip_strerror(archive));
}

static tl_status add_member(archive_sink *sink, zip_t *archive, tl_data name,
                            const tl_tensor *tensor) {
  tl_arena *arena = &sink->saving->arena;
  member_source *member;
  char *file_name;
  TL_TRY(tl_arena_take(arena, name.count + sizeof TL_NPZ_ENDING, 1, &file_name));
  memcpy(mempcpy(file_name, name.text, name.count), TL_NPZ_ENDING, sizeof TL_NPZ_ENDING);
  TL_TRY(tl_arena_take(arena, 1, sizeof *member, &member));
  *member = (member_source){sink, .tensor = tensor};
  TL_TRY(tl_npy_header(arena, tensor, &member->header));
  zip_source_t *source = tl_zip.zip_source_function_create(serve_member, member, NULL);
  zip_int64_t index =
      source ? tl_zip.zip_file_add(archive, file_name, source, ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0) tl_zip.zip_source_free(source);
  int method = sink->saving->options.compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
  if (index < 0 ||
      tl_zip.zip_set_file_compression(archive, (zip_uint64_t)index, method, TL_DEFLATE_LEVEL))
    return zip_failure(sink, archive);
  return TL_OK;
}

static tl_status add_members(archive_sink *sink, zip_t *archive, tl_data arrays, tl_data layout) {
  for (size_t i = 0; i < 2 * arrays.count; i += 2)
    TL_TRY(add_member(sink, archive, arrays.items[i], arrays.items[i + 1].tensor));
  if (layout.kind == TL_DATA_NULL) return TL_OK;
  tl_tensor *text;
  TL_TRY(tl_array_new(&sink->saving->arena,
                      &(tl_array_form){{1, {(int64_t)layout.count}}, .dtype = TL_UINT8}, &text));
  memcpy(text->storage->data, layout.text, layout.count);
  return add_member(sink, archive, tl_data_of_text(TL_LAYOUT_NAME), text);
}

static tl_status write_archive(archive_sink *sink, tl_data arrays, tl_data layout) {
  char *buffer;
  TL_TRY(tl_arena_take(&sink->saving->arena, BUFFER_BYTES, 1, &buffer));
  setvbuf(sink->file, buffer, _IOFBF, BUFFER_BYTES);
  zip_source_t *source = tl_zip.zip_source_function_create(serve_archive, sink, NULL);
  zip_t *archive = source ? tl_zip.zip_open_from_source(source, ZIP_TRUNCATE, NULL) : NULL;
  if (!archive) {
    tl_zip.zip_source_free(source);
    return tl_fail(TL_NO_MEMORY, "out of memory");
  }
  tl_status status = add_members(sink, archive, arrays, layout);
  if (!status && tl_zip.zip_close(archive)) status = zip_failure(sink, archive);
  if (status) tl_zip.zip_discard(archive);
  return status;
}

static tl_status copy_file(FILE *file, tl_output *output) {
  char bytes[BUFSIZ];
  if (fseeko(file, 0, SEEK_SET)) return tl_output_failure(output);
  for (size_t count; (count = fread(bytes, 1, sizeof bytes, file));)
    TL_TRY(tl_output_write(output, bytes, count));
  return ferror(file) ? tl_output_failure(output) : TL_OK;
}

/* libzip goes back to fill in sizes, so what is meant for a pipe or device takes a detour. */
tl_status tl_write_npz(tl_saving *saving) {
  static const char no_members[22] = "PK\5\6"; /* which libzip will not write */
  tl_data arrays, layout;
  TL_TRY(tl_load_zip());
  TL_TRY(tl_flatten(&saving->arena, &saving->value, &arrays, &layout));
  if (!arrays.count && layout.kind == TL_DATA_NULL)
    return tl_output_write(&saving->output, no_members, sizeof no_members);
  if (saving->output.temporary[0])
    return write_archive(&(archive_sink){saving, .file = saving->output.file}, arrays, layout);
  FILE *detour = tmpfile();
  if (!detour) return tl_output_failure(&saving->output);
  tl_status status = write_archive(&(archive_sink){saving, .file = detour}, arrays, layout);
  if (!status) status = copy_file(detour, &saving->output);
  fclose(detour);
  return status;
}
