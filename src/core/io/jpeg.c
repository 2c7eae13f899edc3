/* JPEG files, through libjpeg. It reports failure by a long jump, so what is called under one owns
 * nothing. */
#include "base/local.h"
#include "base/numbers.h"
#include "io/formats.h"
#include "io/images.h"

#include <jpeglib.h>
#include <setjmp.h>

#include <jerror.h>

#define FUNCTIONS(f)                                                                              \
  f(jpeg_std_error) f(jpeg_CreateDecompress) f(jpeg_CreateCompress) f(jpeg_destroy)               \
      f(jpeg_mem_src) f(jpeg_save_markers) f(jpeg_read_header) f(jpeg_has_multiple_scans)         \
          f(jpeg_start_decompress) f(jpeg_read_scanlines) f(jpeg_stdio_dest) f(jpeg_set_defaults) \
              f(jpeg_set_quality) f(jpeg_start_compress) f(jpeg_write_scanlines)                  \
                  f(jpeg_finish_compress)
#define SYMBOL(function) TL_SYMBOL(libjpeg, function)

/* Each scan of a progressive file is a pass over the image, and can take only a few bytes. */
enum { MOST_SCANS = 100, DEFAULT_QUALITY = 90, ROWS_AT_ONCE = 16 };

static struct { FUNCTIONS(TL_POINTER_TO) } libjpeg;

typedef struct {
  union {
    struct jpeg_common_struct common;
    struct jpeg_decompress_struct decoder;
    struct jpeg_compress_struct encoder;
  };
  struct jpeg_error_mgr errors;
  struct jpeg_progress_mgr progress;
  tl_loading *loading;
  tl_saving *saving;
  tl_status status;
  jmp_buf escape;
} session;

static void escape_on_failure(j_common_ptr common, tl_status status) {
  session *s = (session *)common;
  if ((s->status = status)) longjmp(s->escape, 1);
}

static tl_status explain(session *s) {
  char message[JMSG_LENGTH_MAX];
  switch (s->errors.msg_code) {
  case JERR_FILE_WRITE: return tl_output_failure(&s->saving->output);
  case JERR_NO_SOI: return tl_invalid("this is not a JPEG file");
  case JWRN_JPEG_EOF: return tl_invalid("the file is cut short");
  default:
    s->errors.format_message(&s->common, message);
    return tl_invalid("bad JPEG: %s", message);
  }
}

static void on_error(j_common_ptr common) { escape_on_failure(common, explain((session *)common)); }

/* A warning means that libjpeg is about to make up pixels, but for these quirks of cameras. */
static void on_message(j_common_ptr common, int level) {
  int code = common->err->msg_code;
  bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                     code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !is_harmless) on_error(common);
}

static void on_progress(j_common_ptr common) {
  if (common->is_decompressor && ((j_decompress_ptr)common)->input_scan_number > MOST_SCANS)
    escape_on_failure(common,
                      tl_invalid("the file has more than the limit of %d scans", MOST_SCANS));
  escape_on_failure(common, tl_check_interrupt(tl_local.interrupt_flag));
}

static tl_status attempt(session *s, tl_status (*work)(session *s)) {
  if (setjmp(s->escape)) return s->status;
  if (s->loading)
    libjpeg.jpeg_CreateDecompress(&s->decoder, JPEG_LIB_VERSION, sizeof s->decoder);
  else
    libjpeg.jpeg_CreateCompress(&s->encoder, JPEG_LIB_VERSION, sizeof s->encoder);
  s->common.progress = &s->progress;
  return work(s);
}

static tl_status run(session *s, tl_status (*work)(session *s)) {
  static const tl_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
  static tl_library library = {TL_JPEG_FILE, .symbols = symbols};
  TL_TRY(tl_need_library(&library));
  s->common.err = libjpeg.jpeg_std_error(&s->errors);
  s->errors.error_exit = on_error;
  s->errors.emit_message = on_message;
  s->progress.progress_monitor = on_progress;
  tl_status status = attempt(s, work);
  libjpeg.jpeg_destroy(&s->common);
  return status;
}

/* Points to the next few rows, and returns how many. */
static JDIMENSION point_to_rows(const tl_tensor *image, int64_t first,
                                JSAMPROW rows[ROWS_AT_ONCE]) {
  int64_t count = tl_min(ROWS_AT_ONCE, image->lengths[0] - first);
  for (int64_t i = 0; i < count; i++) rows[i] = tl_image_row(image, first + i);
  return (JDIMENSION)count;
}

/* A block of 8 x 8 pixels takes a bit at least. With several scans, libjpeg keeps two bytes for
 * each sample. */
static tl_status check_size(j_decompress_ptr decoder, int64_t file_bytes) {
  int64_t pixels = (int64_t)decoder->image_width * decoder->image_height;
  if (pixels / 64 / 8 > file_bytes)
    return tl_invalid("the header describes %u rows of %u pixels, which %" PRId64
                      " bytes cannot hold",
                      decoder->image_height, decoder->image_width, file_bytes);
  return tl_check_unpacked((double)pixels * decoder->num_components *
                           (libjpeg.jpeg_has_multiple_scans(decoder) ? 3 : 1));
}

static int find_orientation(j_decompress_ptr decoder) {
  int orientation = 0;
  for (jpeg_saved_marker_ptr marker = decoder->marker_list; marker && !orientation;
       marker = marker->next)
    orientation = tl_exif_orientation(marker->data, marker->data_length);
  return orientation;
}

/* Files store each ink inverted, as Photoshop does: 255 means none. */
static tl_status inks_to_rgb(tl_arena *arena, tl_tensor **image) {
  const uint8_t *inks = tl_image_row(*image, 0);
  TL_TRY(tl_image_new(arena, (*image)->lengths[0], (*image)->lengths[1], 3, TL_UINT8, image));
  for (uint8_t *rgb = tl_image_row(*image, 0), *end = rgb + (*image)->size; rgb < end; inks += 4)
    for (int i = 0; i < 3; i++) *rgb++ = (uint8_t)((inks[i] * inks[3] + 127) / 255);
  return TL_OK;
}

static tl_status read_image(session *s) {
  j_decompress_ptr decoder = &s->decoder;
  tl_loading *loading = s->loading;
  JSAMPROW rows[ROWS_AT_ONCE];
  tl_tensor *image;
  char *bytes;
  TL_TRY(tl_input_take(&loading->input, loading->arena, (uint64_t)loading->input.size, &bytes));
  libjpeg.jpeg_mem_src(decoder, (uint8_t *)bytes, (unsigned long)loading->input.size);
  libjpeg.jpeg_save_markers(decoder, JPEG_APP0 + 1, UINT16_MAX);
  libjpeg.jpeg_read_header(decoder, TRUE);
  if (decoder->out_color_space == JCS_UNKNOWN)
    return tl_invalid("the file's colours are not grey, RGB or CMYK");
  TL_TRY(check_size(decoder, loading->input.size));
  libjpeg.jpeg_start_decompress(decoder);
  TL_TRY(tl_image_new(loading->arena, decoder->output_height, decoder->output_width,
                      decoder->output_components, TL_UINT8, &image));
  while (decoder->output_scanline < decoder->output_height)
    libjpeg.jpeg_read_scanlines(decoder, rows,
                                point_to_rows(image, decoder->output_scanline, rows));
  if (decoder->out_color_space == JCS_CMYK) TL_TRY(inks_to_rgb(loading->arena, &image));
  TL_TRY(tl_image_turn_upright(loading->arena, find_orientation(decoder), &image));
  loading->document->value = tl_data_of_tensor(image);
  return TL_OK;
}

tl_status tl_read_jpeg(tl_loading *loading) {
  return run(&(session){.loading = loading}, read_image);
}

static tl_status write_image(session *s) {
  j_compress_ptr encoder = &s->encoder;
  int quality = s->saving->options.quality;
  JSAMPROW rows[ROWS_AT_ONCE];
  const tl_tensor *image;
  TL_TRY(tl_array_pack_in(&s->saving->arena, s->saving->value.tensor, &image));
  libjpeg.jpeg_stdio_dest(encoder, s->saving->output.file);
  encoder->image_height = (JDIMENSION)image->lengths[0];
  encoder->image_width = (JDIMENSION)image->lengths[1];
  encoder->input_components = tl_image_channels(image, JPEG_MAX_DIMENSION);
  encoder->in_color_space = encoder->input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
  libjpeg.jpeg_set_defaults(encoder);
  libjpeg.jpeg_set_quality(encoder, quality ? quality : DEFAULT_QUALITY, TRUE);
  libjpeg.jpeg_start_compress(encoder, TRUE);
  while (encoder->next_scanline < encoder->image_height)
    libjpeg.jpeg_write_scanlines(encoder, rows, point_to_rows(image, encoder->next_scanline, rows));
  libjpeg.jpeg_finish_compress(encoder);
  return TL_OK;
}

tl_status tl_write_jpeg(tl_saving *saving) {
  const tl_tensor *tensor = saving->value.tensor;
  int channels = tl_image_channels(tensor, JPEG_MAX_DIMENSION), quality = saving->options.quality;
  if (tensor->dtype != TL_UINT8)
    return tl_invalid("JPEG holds uint8, not %s; scale the values and use astype",
                      tl_dtype_name(tensor->dtype));
  if (channels != 1 && channels != 3)
    return tl_invalid("JPEG holds {rows, columns} or {rows, columns, 1 or 3 channels}, with sides "
                      "from 1 to %ld, got the shape %s",
                      JPEG_MAX_DIMENSION, tl_shape_text(tensor).text);
  if (quality < 0 || quality > 100)
    return tl_invalid("the quality must be from 1 to 100, got %d", quality);
  return run(&(session){.saving = saving}, write_image);
}
