/* Files through the C interface, and what only a host can do to a save or a load. */
#include "support.h"

#include <tlua/lua.h>

#include <lua.h>
#include <unistd.h>

static char path[] = "/tmp/tlua-files-XXXXXX";
static const char *const formats[] = {"npy", "npz", "safetensors", "json", "idx", "png", "jpeg"};

static int make_file(void **state) {
  (void)state;
  return close(mkstemp(path));
}

static int remove_file(void **state) {
  (void)state;
  return unlink(path);
}

static tl_tensor *grey_image(void) {
  tl_tensor *image;
  assert_ok(
      tl_full(&(tl_shape){2, {300, 300}}, tl_integer(128), (tl_type){TL_UINT8, TL_CPU}, &image));
  assert_ok(tl_eval(image));
  return image;
}

static void a_tree_comes_back_and_its_tensors_outlive_it(void **state) {
  (void)state;
  tl_tensor *tensor = ramp(3);
  tl_data items[] = {tl_data_of_text("w"), tl_data_of_tensor(tensor), tl_data_of_text("none"), {0}};
  tl_load_options options = {.format = "npz"};
  tl_document *document;
  assert_ok(tl_save(path, (tl_data){TL_DATA_MAP, 2, .items = items},
                    &(tl_save_options){.format = "npz"}));
  tl_release(tensor);
  assert_int_equal(tl_load_tensor(path, &options, &tensor), TL_INVALID);
  assert_ok(tl_load(path, &options, &document));
  assert_int_equal(tl_data_find(&document->value, "none")->kind, TL_DATA_NULL);
  assert_null(tl_data_find(tl_data_find(&document->value, "missing"), "w"));
  tensor = tl_retain((tl_tensor *)tl_data_find(&document->value, "w")->tensor);
  tl_document_free(document);
  assert_holds(tensor, 0, 1, 2);
  tl_release(tensor);
}

static void a_wrong_tree_is_refused(void **state) {
  (void)state;
  tl_data cycle = {TL_DATA_LIST, 1, .items = &cycle}, pair[2] = {{0}};
  tl_save_options options = {.format = "json"};
  assert_int_equal(tl_save(path, cycle, &options), TL_INVALID);
  assert_int_equal(tl_save(path, (tl_data){TL_DATA_MAP, 1, .items = pair}, &options), TL_INVALID);
  assert_int_equal(tl_save(path, tl_data_of_text("a"), NULL), TL_INVALID);
}

static void an_interrupt_stops_every_format(void **state) {
  (void)state;
  tl_tensor *image = grey_image();
  tl_document *document;
  for (size_t i = 0; i < COUNT(formats); i++) {
    tl_save_options saving = {.format = formats[i]};
    tl_load_options loading = {.format = formats[i]};
    assert_ok(tl_save(path, tl_data_of_tensor(image), &saving));
    tl_swap_interrupt_flag(&(int){1});
    assert_int_equal(tl_save(path, tl_data_of_tensor(image), &saving), TL_INTERRUPTED);
    assert_int_equal(tl_load(path, &loading, &document), TL_INTERRUPTED);
    tl_swap_interrupt_flag(NULL);
    assert_ok(tl_load(path, &loading, &document));
    tl_document_free(document);
  }
  tl_release(image);
}

/* The limit rises until there is room, so that one allocation after another is the one to fail. */
static void running_out_of_memory_leaks_nothing(void **state) {
  (void)state;
  tl_tensor *image = grey_image(), *turned;
  tl_document *document = NULL;
  assert_ok(tl_transpose(image, 0, 1, &turned));
  for (size_t i = 0; i < COUNT(formats); i++) {
    size_t limit = 1;
    do tl_set_memory_limit(limit += limit / 4 + 1);
    while (tl_save(path, tl_data_of_tensor(turned), &(tl_save_options){.format = formats[i]}) &&
           limit < 1 << 30);
    limit = 1;
    do tl_set_memory_limit(limit += limit / 4 + 1);
    while (tl_load(path, &(tl_load_options){.format = formats[i]}, &document) && limit < 1 << 30);
    assert_in_range(limit, (size_t)tl_size(image), 1 << 25);
    tl_document_free(document);
  }
  tl_set_memory_limit(0);
  tl_release(turned);
  tl_release(image);
}

static void an_untrusted_script_has_no_files(void **state) {
  (void)state;
  static const char *const scripts[] = {"tl.load('a.npy')", "tl.save('missing/a.npy', 1)"};
  lua_State *L = tl_lua_new(&(tl_lua_options){.untrusted = true});
  for (size_t i = 0; i < COUNT(scripts); i++) {
    assert_int_equal(tl_lua_run(L, scripts[i]), TL_SCRIPT_ERROR);
    assert_non_null(strstr(tl_last_error(), "an untrusted script cannot"));
  }
  lua_close(L);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_tree_comes_back_and_its_tensors_outlive_it),
      TEST(a_wrong_tree_is_refused),
      TEST(an_interrupt_stops_every_format),
      TEST(running_out_of_memory_leaks_nothing),
      TEST(an_untrusted_script_has_no_files),
  };
  return cmocka_run_group_tests(tests, make_file, remove_file);
}
