// The driver's calls that load modules and launch their kernels.
#include "driver/queue.h"
#include "ptx/program.h"

typedef struct Module Module;

typedef struct {
  Module *module;
  const Routine *kernel;
  CUfunction handle;
} Function;

struct Module {
  int references; // Its handle, and each queued launch.
  Program *program;
  Function functions[]; // One for each routine.
};

typedef struct {
  Operation operation;
  Module *module;
  Launch launch;
  uint8_t parameters[];
} LaunchOperation;

static void drop_reference(Module *module) {
  if (--module->references) return;
  program_destroy(module->program);
  free(module);
}

static void release_module(void *object) {
  Module *module = object;
  for (size_t index = 0; index < module->program->routine_count; index++)
    handle_destroy(module->functions[index].handle);
  drop_reference(module);
}

static CUresult load_text(const char *text, int device, Program **program) {
  *program = program_load(text, device);
  if (!*program) return CUDA_ERROR_INVALID_PTX;
  if ((*program)->architecture <= device_architecture(device)) return CUDA_SUCCESS;
  complain("PTX for sm_%d cannot run on device %d", (*program)->architecture, device);
  program_destroy(*program);
  return CUDA_ERROR_INVALID_PTX;
}

static CUresult load_cubin(const void *image, int device, Program **program) {
  if (cubin_architecture(image) != device_architecture(device)) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  char *text = cubin_ptx(image);
  if (!text) {
    complain("the CUBIN holds no PTX: compile it with -lineinfo");
    return CUDA_ERROR_INVALID_IMAGE;
  }
  CUresult status = load_text(text, device, program);
  free(text);
  return status;
}

static CUresult load_module(CUmodule *handle, const void *image) {
  if (!handle || !image) return CUDA_ERROR_INVALID_VALUE;
  Context *context = current_context();
  Program *program = NULL;
  CUresult status = is_cubin(image)             ? load_cubin(image, context->device, &program)
                    : strstr(image, ".version") ? load_text(image, context->device, &program)
                                                : CUDA_ERROR_INVALID_IMAGE;
  if (status) return status;
  Module *module = zeroed(sizeof *module + program->routine_count * sizeof(Function));
  module->references = 1;
  module->program = program;
  *handle = handle_create(HANDLE_MODULE, context, module, release_module);
  counters.module_loads++;
  return CUDA_SUCCESS;
}

static CUresult unload_module(CUmodule handle) {
  if (!handle_object(handle, HANDLE_MODULE, current_context())) return CUDA_ERROR_INVALID_HANDLE;
  handle_destroy(handle);
  return CUDA_SUCCESS;
}

static CUresult get_function(CUfunction *result, CUmodule handle, const char *name) {
  Module *module = handle_object(handle, HANDLE_MODULE, current_context());
  if (!module) return CUDA_ERROR_INVALID_HANDLE;
  if (!result || !name) return CUDA_ERROR_INVALID_VALUE;
  for (size_t index = 0; index < module->program->routine_count; index++) {
    const Routine *kernel = &module->program->routines[index];
    if (!kernel->is_kernel || !kernel->is_defined || strcmp(kernel->name, name) != 0) continue;
    Function *function = &module->functions[index];
    if (!function->handle)
      *function = (Function){module, kernel,
                             handle_create(HANDLE_FUNCTION, current_context(), function, NULL)};
    *result = function->handle;
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

static bool is_within_limits(const Launch *launch) {
  const Routine *kernel = launch->kernel;
  if (launch->blocks == 0 || launch->blocks > INT32_MAX) return false;
  if (launch->threads == 0 || launch->threads > MAX_BLOCK_THREADS) return false;
  if (kernel->max_threads && launch->threads > kernel->max_threads) return false;
  if (kernel->required_threads && launch->threads != kernel->required_threads) return false;
  return (uint64_t)kernel->shared_bytes + launch->dynamic_shared_bytes <= MAX_SHARED_BYTES;
}

static CUresult run_launch(Operation *operation, const Actor *actor) {
  return launch_run(&((LaunchOperation *)operation)->launch, actor);
}

static void finish_launch(Operation *operation, Stream *stream) {
  (void)stream;
  drop_reference(((LaunchOperation *)operation)->module);
}

static Operation *launch_operation(Module *module, Launch launch, void **arguments) {
  const Routine *kernel = launch.kernel;
  LaunchOperation *queued = zeroed(sizeof *queued + kernel->parameter_bytes);
  launch.parameters = queued->parameters;
  *queued = (LaunchOperation){{.run = run_launch, .finish = finish_launch}, module, launch};
  for (size_t index = 0; index < kernel->parameter_count; index++) {
    const Variable *parameter = &kernel->parameters[index];
    memcpy(launch.parameters + parameter_offset(parameter), arguments[index], parameter->size);
  }
  module->references++;
  return &queued->operation;
}

static CUresult submit_launch(CUfunction handle, Launch launch, Stream *stream, void **arguments) {
  const Function *function = handle_object(handle, HANDLE_FUNCTION, current_context());
  if (!function || !stream) return CUDA_ERROR_INVALID_HANDLE;
  launch.program = function->module->program;
  launch.kernel = function->kernel;
  if (!is_within_limits(&launch) || (launch.kernel->parameter_count && !arguments))
    return CUDA_ERROR_INVALID_VALUE;
  stream_submit(stream, launch_operation(function->module, launch, arguments));
  counters.launches++;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return GUARDED(NEEDS_USABLE_CONTEXT, load_module(module, image));
}

CUresult cuModuleUnload(CUmodule hmod) {
  return GUARDED(NEEDS_USABLE_CONTEXT, unload_module(hmod));
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
  return GUARDED(NEEDS_USABLE_CONTEXT, get_function(hfunc, hmod, name));
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
  Launch launch = {
      .blocks = gridDimX, .threads = blockDimX, .dynamic_shared_bytes = sharedMemBytes};
  bool is_supported = gridDimY == 1 && gridDimZ == 1 && blockDimY == 1 && blockDimZ == 1 && !extra;
  return GUARDED(NEEDS_USABLE_CONTEXT,
                 is_supported ? submit_launch(f, launch, stream_named(hStream), kernelParams)
                              : CUDA_ERROR_NOT_SUPPORTED);
}
