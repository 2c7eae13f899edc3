/* PNG files, through libpng. Samples are given as they are stored, with no gamma applied. libpng
 * reports failure by a long jump, so what is called under one owns nothing. */
#include "base/local.h"
#include "io/formats.h"
#include "io/gzip.h"
#include "io/images.h"

#include <png.h>
#include <setjmp.h>

#define FUNCTIONS(f)                                                                               \
  f(png_create_read_struct) f(png_create_write_struct) f(png_create_info_struct)                   \
      f(png_destroy_read_struct) f(png_destroy_write_struct) f(png_get_error_ptr)                  \
          f(png_set_read_fn) f(png_set_write_fn) f(png_set_sig_bytes) f(png_sig_cmp)               \
              f(png_set_keep_unknown_chunks) f(png_read_info) f(png_set_compression_buffer_size)   \
                  f(png_read_update_info) f(png_read_row) f(png_read_end) f(png_get_image_width)   \
                      f(png_get_image_height) f(png_get_rowbytes) f(png_get_channels)              \
                          f(png_get_bit_depth) f(png_set_expand) f(png_set_swap)                   \
                              f(png_set_interlace_handling) f(png_set_IHDR)                        \
                                  f(png_set_compression_level) f(png_set_filter) f(png_write_info) \
                                      f(png_write_row) f(png_write_end)
#define SYMBOL(function) TL_SYMBOL(libpng, function)

enum { SIGNATURE_BYTES = 8, BUFFER_BYTES = 64 << 10 };

static struct { FUNCTIONS(TL_POINTER_TO) } libpng;

static tl_status load_libpng(void) {
  static const tl_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  static tl_library library = {TL_PNG_FILE, .symbols = symbols};
  return tl_need_library(&library);
}

typedef struct {
  png_structp png;
  png_infop info;
  tl_loading *loading;
  tl_saving *saving;
  tl_status status;
  jmp_buf escape;
} session;

static void escape_on_failure(png_structp png, tl_status status) {
  session *s = libpng.png_get_error_ptr(png);
  if ((s->status = status)) longjmp(s->escape, 1);
}

static void on_error(png_structp png, const char *message) {
  escape_on_failure(png, tl_invalid("bad PNG: %s", message));
}

static void on_warning(png_structp png, const char *message) { (void)png, (void)message; }
static void on_flush(png_structp png) { (void)png; }

static void on_read(png_structp png, png_bytep bytes, size_t count) {
  session *s = libpng.png_get_error_ptr(png);
  escape_on_failure(png, tl_input_read(&s->loading->input, bytes, count));
}

static void on_write(png_structp png, png_bytep bytes, size_t count) {
  session *s = libpng.png_get_error_ptr(png);
  escape_on_failure(png, tl_output_write(&s->saving->output, bytes, count));
}

static tl_status attempt(session *s, tl_status (*work)(session *s)) {
  if (setjmp(s->escape)) return s->status;
  s->png = (s->loading ? libpng.png_create_read_struct : libpng.png_create_write_struct)(
      PNG_LIBPNG_VER_STRING, s, on_error, on_warning);
  s->info = s->png ? libpng.png_create_info_struct(s->png) : NULL;
  return s->info ? work(s) : tl_fail(TL_NO_MEMORY, "out of memory");
}

/* Text, profiles and the like are skipped, and so are never unpacked. */
static tl_status read_header(session *s) {
  libpng.png_set_read_fn(s->png, NULL, on_read);
  libpng.png_set_sig_bytes(s->png, SIGNATURE_BYTES);
  libpng.png_set_keep_unknown_chunks(s->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  libpng.png_set_compression_buffer_size(s->png, BUFFER_BYTES);
  libpng.png_read_info(s->png, s->info);
  uint32_t rows = libpng.png_get_image_height(s->png, s->info);
  int64_t left = tl_input_left(&s->loading->input);
  if (libpng.png_get_rowbytes(s->png, s->info) * rows / TL_DEFLATE_RATIO <= (size_t)left)
    return TL_OK;
  return tl_invalid("the header describes %u rows of %u pixels, which %" PRId64
                    " bytes cannot hold",
                    rows, libpng.png_get_image_width(s->png, s->info), left);
}

static tl_status read_image(session *s) {
  tl_tensor *image;
  TL_TRY(read_header(s));
  libpng.png_set_expand(s->png);
  libpng.png_set_swap(s->png);
  int passes = libpng.png_set_interlace_handling(s->png);
  libpng.png_read_update_info(s->png, s->info);
  TL_TRY(tl_image_new(
      s->loading->arena, libpng.png_get_image_height(s->png, s->info),
      libpng.png_get_image_width(s->png, s->info), libpng.png_get_channels(s->png, s->info),
      libpng.png_get_bit_depth(s->png, s->info) == 16 ? TL_UINT16 : TL_UINT8, &image));
  for (int pass = 0; pass < passes; pass++)
    for (int64_t row = 0; row < image->lengths[0]; row++)
      libpng.png_read_row(s->png, tl_image_row(image, row), NULL);
  libpng.png_read_end(s->png, NULL);
  s->loading->document->value = tl_data_of_tensor(image);
  return TL_OK;
}

tl_status tl_read_png(tl_loading *loading) {
  uint8_t signature[SIGNATURE_BYTES];
  session s = {.loading = loading};
  TL_TRY(load_libpng());
  TL_TRY(tl_input_read(&loading->input, signature, sizeof signature));
  if (libpng.png_sig_cmp(signature, 0, sizeof signature))
    return tl_invalid("this is not a PNG file");
  tl_status status = attempt(&s, read_image);
  libpng.png_destroy_read_struct(&s.png, &s.info, NULL);
  return status;
}

static tl_status write_image(session *s) {
  static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
  const tl_tensor *image;
  TL_TRY(tl_array_pack_in(&s->saving->arena, s->saving->value.tensor, &image));
  libpng.png_set_write_fn(s->png, NULL, on_write, on_flush);
  libpng.png_set_IHDR(s->png, s->info, (uint32_t)image->lengths[1], (uint32_t)image->lengths[0],
                      8 * tl_width(image->dtype),
                      colours[tl_image_channels(image, PNG_USER_WIDTH_MAX) - 1], PNG_INTERLACE_NONE,
                      PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  libpng.png_set_compression_level(s->png, TL_DEFLATE_LEVEL);
  libpng.png_set_filter(s->png, 0, PNG_FILTER_SUB | PNG_FILTER_UP);
  libpng.png_write_info(s->png, s->info);
  libpng.png_set_swap(s->png);
  for (int64_t row = 0; row < image->lengths[0]; row++) {
    TL_TRY(tl_check_interrupt(tl_local.interrupt_flag));
    libpng.png_write_row(s->png, tl_image_row(image, row));
  }
  libpng.png_write_end(s->png, NULL);
  return TL_OK;
}

tl_status tl_write_png(tl_saving *saving) {
  const tl_tensor *tensor = saving->value.tensor;
  session s = {.saving = saving};
  if (tensor->dtype != TL_UINT8 && tensor->dtype != TL_UINT16)
    return tl_invalid("PNG holds uint8 or uint16, not %s; scale the values and use astype",
                      tl_dtype_name(tensor->dtype));
  if (!tl_image_channels(tensor, PNG_USER_WIDTH_MAX))
    return tl_invalid("PNG holds {rows, columns} or {rows, columns, 1 to 4 channels}, with sides "
                      "from 1 to %d, got the shape %s",
                      PNG_USER_WIDTH_MAX, tl_shape_text(tensor).text);
  TL_TRY(load_libpng());
  tl_status status = attempt(&s, write_image);
  libpng.png_destroy_write_struct(&s.png, &s.info);
  return status;
}
