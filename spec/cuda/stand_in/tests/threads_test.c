// Threads that work together, address spaces, and the counts of memory traffic.
#include "harness.h"

enum { THREADS = 1024 };

static int inputs[THREADS], outputs[THREADS];

// Runs the kernel "test" on inputs that count up from 0, and outputs that start as 0.
static void run(const char *source, unsigned blocks, unsigned threads) {
  for (int index = 0; index < THREADS; index++) inputs[index] = index, outputs[index] = 0;
  CUdeviceptr output = upload(outputs, sizeof outputs), input = upload(inputs, sizeof inputs);
  launch(kernel_of(load(source), "test"), blocks, threads, NULL, output, input);
  download(outputs, output, sizeof outputs);
}

static void blocks_reduce_through_shuffles_and_shared_memory(void **state) {
  (void)state;
  run(SOURCE(KERNEL test(int *output, const int *input) {
        __shared__ int partial[32];
        int sum = 0;
        for (int turn = 0; turn <= threadIdx.x % 3; turn++) sum += input[threadIdx.x ^ turn];
        for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
        if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
        __syncthreads();
        if (threadIdx.x >= 32) return;
        sum = partial[threadIdx.x];
        for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
        __threadfence();
        if (threadIdx.x == 7) atomicAdd(output, sum);
        atomicMax(output + 1, (int)threadIdx.x - 5);
      }),
      3, THREADS);
  int sum = 0;
  for (int thread = 0; thread < THREADS; thread++)
    for (int turn = 0; turn <= thread % 3; turn++) sum += thread ^ turn;
  assert_int_equal(outputs[0], 3 * sum);
  assert_int_equal(outputs[1], 26);
}

static void shuffles_and_votes_keep_to_their_lanes(void **state) {
  (void)state;
  run(SOURCE(KERNEL test(int *output, const int *input) {
        __shared__ int board[32];
        int lane = input[threadIdx.x];
        output += 8 * lane;
        output[0] = __shfl_up_sync(~0U, lane, 3, 8);
        output[1] = __shfl_down_sync(~0U, lane, 3, 8);
        output[2] = __shfl_sync(~0U, lane, 5, 16);
        output[3] = __ballot_sync(~0U, lane % 4 == 0);
        output[4] = __all_sync(~0U, lane > 0) + 2 * __any_sync(~0U, lane > 30);
        if (lane % 2) output[5] = __shfl_xor_sync(0xaaaaaaaa, lane, 2);
        board[lane] = lane;
        __syncwarp();
        output[6] = board[31 - lane];
      }),
      1, 32);
  for (int lane = 0; lane < 32; lane++) {
    int expected[] = {lane % 8 < 3 ? lane : lane - 3,
                      lane % 8 > 4 ? lane : lane + 3,
                      lane / 16 * 16 + 5,
                      0x11111111,
                      2,
                      lane % 2 ? lane ^ 2 : 0,
                      31 - lane};
    assert_memory_equal(&outputs[8 * lane], expected, sizeof expected);
  }
}

static void barriers_tally_their_threads(void **state) {
  (void)state;
  run(SOURCE(KERNEL test(int *output, const int *input) {
        int thread = input[threadIdx.x], count = __syncthreads_count(thread % 10 == 0);
        int any = __syncthreads_or(thread == 70), all = __syncthreads_and(thread != 70);
        output[thread] = 100 * count + 10 * any + all;
      }),
      1, 75);
  for (int thread = 0; thread < 75; thread++) assert_int_equal(outputs[thread], 810);
}

static void generic_addresses_reach_every_space(void **state) {
  (void)state;
  run(SOURCE(
          __constant__ int constants[4] = {10, 11, 12};
          __device__ int globals[4] = {20, 21, 22, 23};
          __device__ __noinline__ int2 fetch(const int *from, int index) {
            return make_int2(from[index], index);
          } KERNEL test(int *output, const int *input) {
            __shared__ int shared[4];
            int local[4], thread = threadIdx.x;
            for (int index = 0; index < 4; index++) local[index] = 30 + index;
            if (thread < 4) shared[thread] = 40 + thread;
            __syncthreads();
            const int *spaces[] = {input, constants, globals, local, shared};
            int2 pair = fetch(spaces[thread / 3], thread % 3);
            output[thread] = pair.x - pair.y;
          }),
      1, 15);
  for (int thread = 0; thread < 15; thread++) assert_int_equal(outputs[thread], thread / 3 * 10);
}

static void large_parameters_are_copied_at_the_call(void **state) {
  (void)state;
  static struct {
    CUdeviceptr output;
    short table[16000];
  } parameters;
  CUmodule module = load(SOURCE(
      struct Parameters {
        int *output;
        short table[16000];
      };
      KERNEL test(const __grid_constant__ Parameters parameters) {
        parameters.output[threadIdx.x] = parameters.table[threadIdx.x * 250];
      }));
  CUdeviceptr output = parameters.output = allocate(64 * sizeof(int));
  for (int index = 0; index < 16000; index++) parameters.table[index] = (short)-index;
  SUCCEEDS(cuLaunchKernel(kernel_of(module, "test"), 1, 1, 1, 64, 1, 1, 0, NULL,
                          (void *[]){&parameters}, NULL));
  memset(&parameters, 0, sizeof parameters);
  SUCCEEDS(cuModuleUnload(module));
  download(outputs, output, 64 * sizeof(int));
  for (int thread = 0; thread < 64; thread++) assert_int_equal(outputs[thread], -250 * thread);
}

static void sectors_show_coalescing(void **state) {
  (void)state;
  StandInCounters before = stand_in_counters();
  run(SOURCE(KERNEL test(int *output, const int4 *input) {
        int4 four = __ldg(input + threadIdx.x);
        if (four.x % 8) four.y += ((const volatile int *)input)[1];
        __stcs(output + 16 * threadIdx.x, four.x + four.y + four.z + four.w);
      }),
      1, 64);
  StandInCounters after = stand_in_counters();
  assert_int_equal(outputs[16], 4 + 5 + 6 + 7 + 1);
  assert_int_equal(after.launches - before.launches, 1);
  assert_int_equal(after.load_bytes - before.load_bytes, 64 * 16 + 32 * 4);
  assert_int_equal(after.load_sectors - before.load_sectors, 32 + 2);
  assert_int_equal(after.store_bytes - before.store_bytes, 64 * 4);
  assert_int_equal(after.store_sectors - before.store_sectors, 64);
}

int main(int count, char **arguments) {
  choose_device(count > 1 && strcmp(arguments[1], "sm_90") == 0);
  const struct CMUnitTest tests[] = {ON_DEVICE(blocks_reduce_through_shuffles_and_shared_memory),
                                     ON_DEVICE(shuffles_and_votes_keep_to_their_lanes),
                                     ON_DEVICE(barriers_tally_their_threads),
                                     ON_DEVICE(generic_addresses_reach_every_space),
                                     ON_DEVICE(large_parameters_are_copied_at_the_call),
                                     ON_DEVICE(sectors_show_coalescing)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
