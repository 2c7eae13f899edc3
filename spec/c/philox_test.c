/* Checks Philox4x32-10 on the known-answer vectors of Random123, and that draws come from it. */
#include "kernels/formulas/philox.h"
#include "support.h"

static void the_published_vectors_come_out(void **state) {
  (void)state;
  static const struct {
    philox_words counter;
    uint32_t key[2];
    philox_words answer;
  } vectors[] = {
      {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
       {0xffffffff, 0xffffffff},
       {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
       {0xa4093822, 0x299f31d0},
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
  };
  for (size_t i = 0; i < COUNT(vectors); i++) {
    uint64_t key = (uint64_t)vectors[i].key[1] << 32 | vectors[i].key[0];
    philox_words got = philox(vectors[i].counter, key);
    assert_memory_equal(&got, &vectors[i].answer, sizeof got);
  }
}

/* The stream's counter passes 2^32 on the way. */
static void rand_takes_the_top_bits_of_each_block(void **state) {
  (void)state;
  enum { BLOCKS = 3000 };
  const tl_generator start = {0x0123456789abcdef, UINT32_MAX - 1000};
  tl_generator generator = start;
  tl_tensor *drawn;
  assert_ok(tl_rand(&generator, &(tl_shape){2, {BLOCKS, 2}}, FLOAT64, &drawn));
  assert_int_equal(generator.counter, start.counter + BLOCKS);
  for (int i = 0; i < BLOCKS; i++) {
    uint64_t at = start.counter + i;
    philox_words words = philox((philox_words){(uint32_t)at, at >> 32, 0, 0}, start.seed);
    uint64_t halves[] = {(uint64_t)words.b << 32 | words.a, (uint64_t)words.d << 32 | words.c};
    for (int k = 0; k < 2; k++)
      assert_true(number_at(drawn, 2 * i + k) == (double)(halves[k] >> 11) * 0x1p-53);
  }
  tl_release(drawn);
}

/* The reference scales by long multiplication, a word at a time. */
static uint64_t scaled(const uint32_t *words, int count, unsigned __int128 range) {
  unsigned __int128 carried = 0;
  for (int i = 0; i < count; i++) carried = (carried + words[i] * range) >> 32;
  return (uint64_t)carried;
}

static void randint_scales_the_bits_to_its_range(void **state) {
  (void)state;
  enum { DRAWS = 1001 };
  static const uint64_t spans[] = {
      0, 5, UINT32_MAX - 1, UINT32_MAX, 0x123456789abcd, INT64_MAX, UINT64_MAX - 1, UINT64_MAX};
  for (size_t k = 0; k < COUNT(spans); k++) {
    int words = spans[k] < UINT32_MAX || spans[k] == UINT64_MAX ? 2 : 4;
    tl_generator generator = {7, 9};
    uint64_t values[DRAWS], lowest = (uint64_t)INT64_MIN;
    tl_tensor *drawn;
    assert_ok(tl_randint(&generator, INT64_MIN, (int64_t)(lowest + spans[k]),
                         &(tl_shape){1, {DRAWS}}, (tl_type){TL_INT64, TL_CPU}, &drawn));
    assert_ok(tl_copy_to(drawn, values));
    assert_int_equal(generator.counter, 9 + (DRAWS * words + 3) / 4);
    for (int i = 0; i < DRAWS; i++) {
      philox_words block = philox((philox_words){9 + i * words / 4, 0, 0, 0}, 7);
      const uint32_t bits[] = {block.a, block.b, block.c, block.d};
      assert_int_equal(values[i] - lowest,
                       scaled(bits + i * words % 4, words, (unsigned __int128)spans[k] + 1));
    }
    tl_release(drawn);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_published_vectors_come_out),
      TEST(rand_takes_the_top_bits_of_each_block),
      TEST(randint_scales_the_bits_to_its_range),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
