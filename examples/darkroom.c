/* A photo editor in miniature. It lends a camera's 16-bit frame and its own 8-bit picture to a
 * script that it does not trust, and nothing is copied either way.
 *
 *   darkroom examples/develop.lua picture.ppm [WIDTH HEIGHT] */
#include <lua.h>
#include <tlua/lua.h>

#include <stdio.h>
#include <stdlib.h>

enum { CHANNELS = 3, WHITE = 16383, LONGEST_SIDE = 20000 };

typedef struct {
  int64_t width, height;
  uint16_t *raw;
  uint8_t *picture;
} frame;

/* Stands in for a 14-bit sensor: ramps of colour, too green as raw frames are. */
static void shoot(const frame *shot) {
  uint16_t *pixel = shot->raw;
  for (int64_t y = 0; y < shot->height; y++) {
    for (int64_t x = 0; x < shot->width; x++, pixel += CHANNELS) {
      pixel[0] = (uint16_t)(WHITE / 2 * x / shot->width);
      pixel[1] = (uint16_t)(WHITE * y / shot->height);
      pixel[2] = (uint16_t)(WHITE / 2 * (shot->width - x) / shot->width);
    }
  }
}

static tl_ref ref_to(const frame *shot, void *pixels, tl_dtype dtype) {
  return tl_ref_interleaved(pixels, shot->height, shot->width, CHANNELS, shot->width * CHANNELS,
                            (tl_type){dtype, TL_CPU});
}

static tl_status develop(lua_State *L, const frame *shot) {
  tl_ref raw = ref_to(shot, shot->raw, TL_UINT16), picture = ref_to(shot, shot->picture, TL_UINT8);
  tl_tensor *loans[2] = {NULL, NULL};
  raw.readonly = true;
  tl_status status = tl_lend(&raw, &loans[0]);
  if (!status) status = tl_lend(&picture, &loans[1]);
  if (!status) status = tl_lua_call(L, "develop", loans, 2, NULL);
  for (int i = 0; i < 2 && loans[i]; i++) {
    tl_lua_revoke(L, loans[i]);
    tl_release(loans[i]);
  }
  return status;
}

static bool save(const frame *shot, const char *path) {
  size_t pixels = (size_t)(shot->width * shot->height);
  FILE *file = fopen(path, "wb");
  bool is_whole = file &&
                  fprintf(file, "P6\n%d %d\n255\n", (int)shot->width, (int)shot->height) > 0 &&
                  fwrite(shot->picture, CHANNELS, pixels, file) == pixels;
  if (file && fclose(file) != 0) is_whole = false;
  if (!is_whole) perror(path);
  return is_whole;
}

static bool run(const frame *shot, const char *script, const char *path) {
  lua_State *L = tl_lua_new(&(tl_lua_options){.untrusted = true, .memory_cap = 64 << 20});
  shoot(shot);
  bool worked = L && tl_lua_run_file(L, script) == TL_OK && develop(L, shot) == TL_OK;
  if (!worked) fprintf(stderr, "%s\n", tl_last_error());
  if (L) lua_close(L);
  return worked && save(shot, path);
}

int main(int count, char **words) {
  frame shot = {count == 5 ? strtol(words[3], NULL, 10) : 6000,
                count == 5 ? strtol(words[4], NULL, 10) : 4000, NULL, NULL};
  if ((count != 3 && count != 5) || shot.width < 1 || shot.width > LONGEST_SIDE ||
      shot.height < 1 || shot.height > LONGEST_SIDE) {
    fprintf(stderr, "usage: darkroom SCRIPT PICTURE.ppm [WIDTH HEIGHT], each 1 to %d\n",
            LONGEST_SIDE);
    return EXIT_FAILURE;
  }
  shot.raw = calloc((size_t)(shot.width * shot.height), CHANNELS * sizeof *shot.raw);
  shot.picture = calloc((size_t)(shot.width * shot.height), CHANNELS);
  if (!shot.raw || !shot.picture) perror("darkroom");
  bool worked = shot.raw && shot.picture && run(&shot, words[1], words[2]);
  free(shot.raw);
  free(shot.picture);
  return worked ? EXIT_SUCCESS : EXIT_FAILURE;
}
