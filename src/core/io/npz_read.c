/* Reads .npz files. The archive's directory is checked as a whole before any member is unpacked. */
#include "io/formats.h"
#include "io/nesting.h"
#include "io/npy.h"
#include "io/npz.h"
#include "io/values.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SYMBOL(function) TL_SYMBOL(tl_zip, function)

tl_zip_functions tl_zip;

tl_status tl_load_zip(void) {
  static const tl_symbol symbols[] = {TL_ZIP_FUNCTIONS(SYMBOL){0}};
  static tl_library library = {TL_ZIP_FILE, .symbols = symbols};
  return tl_need_library(&library);
}

static tl_status check_member(const zip_stat_t *member) {
  bool is_stored = member->comp_method == ZIP_CM_STORE;
  if (!is_stored && member->comp_method != ZIP_CM_DEFLATE)
    return tl_invalid("it is compressed by method %d, and .npz uses only deflate",
                      member->comp_method);
  if (member->size / (is_stored ? 1 : TL_DEFLATE_RATIO) <= member->comp_size) return TL_OK;
  return tl_invalid("%" PRIu64 " bytes cannot unpack to the %" PRIu64 " that are claimed",
                    member->comp_size, member->size);
}

/* Members that share their bytes would add up to more than the file. */
static tl_status list_members(zip_t *archive, uint64_t file_bytes, zip_stat_t *members,
                              size_t count) {
  double unpacked = 0;
  for (size_t i = 0; i < count; i++) {
    if (tl_zip.zip_stat_index(archive, i, 0, &members[i]))
      return tl_invalid("%s", tl_zip.zip_strerror(archive));
    TL_TRY(tl_blame(check_member(&members[i]), members[i].name));
    if (members[i].comp_size > file_bytes)
      return tl_invalid("the members claim more bytes than the archive has");
    file_bytes -= members[i].comp_size;
    unpacked += (double)members[i].size;
  }
  return tl_check_unpacked(unpacked);
}

static tl_status unpack(void *stream, char *bytes, size_t count, size_t *got) {
  zip_int64_t read = tl_zip.zip_fread(stream, bytes, count);
  *got = (size_t)read;
  return read < 0 ? tl_invalid("the member is damaged (%s)", tl_zip.zip_file_strerror(stream))
                  : TL_OK;
}

static tl_status read_member(zip_t *archive, const zip_stat_t *member, tl_arena *arena,
                             tl_data *entry) {
  size_t ending = tl_ends_with(member->name, TL_NPZ_ENDING) ? strlen(TL_NPZ_ENDING) : 0;
  TL_TRY(tl_arena_text(arena, member->name, strlen(member->name) - ending, &entry[0]));
  zip_file_t *stream = tl_zip.zip_fopen_index(archive, member->index, 0);
  if (!stream) return tl_invalid("%s", tl_zip.zip_strerror(archive));
  tl_input input = {.size = (int64_t)member->size, .unpack = unpack, .stream = stream};
  tl_status status = tl_npy_read(&input, arena, &entry[1]);
  tl_zip.zip_fclose(stream);
  return status;
}

static tl_status read_members(zip_t *archive, tl_loading *loading, tl_data *arrays,
                              tl_data *layout) {
  size_t count = (size_t)tl_zip.zip_get_num_entries(archive, 0);
  zip_stat_t *members;
  tl_data *entry;
  TL_TRY(tl_arena_take(loading->arena, count, sizeof *members, &members));
  TL_TRY(list_members(archive, (uint64_t)loading->input.size, members, count));
  TL_TRY(tl_arena_table(loading->arena, TL_DATA_MAP, count, arrays, &entry));
  for (const zip_stat_t *member = members; member < members + count; member++) {
    if (member->size == 0 && tl_ends_with(member->name, "/")) continue; /* a folder */
    TL_TRY(tl_blame(read_member(archive, member, loading->arena, entry), member->name));
    if (tl_data_is_text(entry, TL_LAYOUT_NAME))
      *layout = entry[1];
    else
      entry += 2;
  }
  arrays->count = (size_t)(entry - arrays->items) / 2;
  return TL_OK;
}

static tl_status open_archive(const tl_input *input, zip_t **archive) {
  TL_TRY(tl_load_zip());
  int code, copy = fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return tl_invalid("%s", strerror(errno));
  if ((*archive = tl_zip.zip_fdopen(copy, 0, &code))) return TL_OK;
  close(copy);
  return code == ZIP_ER_MEMORY ? tl_fail(TL_NO_MEMORY, "out of memory")
                               : tl_invalid("this is not a whole zip archive");
}

tl_status tl_read_npz(tl_loading *loading) {
  zip_t *archive;
  tl_data layout = {0}, *arrays = &loading->document->value;
  TL_TRY(open_archive(&loading->input, &archive));
  tl_status status = read_members(archive, loading, arrays, &layout);
  tl_zip.zip_discard(archive);
  if (status) return status;
  if (layout.kind == TL_DATA_NULL || loading->options.flat) return tl_sort_arrays(arrays);
  TL_TRY(tl_arena_text(loading->arena, layout.tensor->storage->data, tl_bytes_of(layout.tensor),
                       &layout));
  return tl_unflatten(loading->arena, layout, arrays);
}
