# Registers the tests of the CUDA back end. They run on the stand-in driver even where there is a
# GPU; scripts/gpu-check runs them on that.

set(stand_in_directory "${PROJECT_BINARY_DIR}/stand_in")
set(TLUA_KERNEL_CACHE "${PROJECT_BINARY_DIR}/cache" CACHE PATH "Where the tests keep compiled kernels")
list(APPEND test_environment
  "LD_LIBRARY_PATH=${stand_in_directory}"
  "TLUA_CACHE_DIR=${TLUA_KERNEL_CACHE}"
  "TLUA_DRIVER_STUB=${CUDA_cuda_driver_LIBRARY}"
  "TLUA_GPU_HOST=${PROJECT_BINARY_DIR}/gpu_host_on_stand_in"
  "LUA_CPATH=${stand_in_directory}/?.so\\;\\;")

# Programs find the stand-in through the environment alone, so that they can run on a driver too.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR}")

add_subdirectory(stand_in)

add_executable(cuda_host_test EXCLUDE_FROM_ALL host_test.c)
target_include_directories(cuda_host_test PRIVATE "${PROJECT_SOURCE_DIR}" "${DLPACK_INCLUDE_DIR}")
target_link_libraries(cuda_host_test PRIVATE tlua_core_static stand_in_harness)
add_dependencies(tlua_c_tests cuda_host_test)
tlua_add_test(cuda/host FIXTURE c_tests COMMAND $<TARGET_FILE:cuda_host_test>)

# ---- The example host: one object, linked with CUDA's runtime and with the stand-in's ----

set(example "${PROJECT_SOURCE_DIR}/examples/gpu_host.cu")
add_custom_command(OUTPUT gpu_host.o DEPFILE gpu_host.d DEPENDS "${example}" VERBATIM
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -c "${example}" -o gpu_host.o -MD -MF gpu_host.d
          -I "${PROJECT_SOURCE_DIR}/include" -arch=sm_75 --no-compress -Xcompiler=-fPIC,-Wall
          "$<$<BOOL:${TLUA_WERROR}>:--Werror=all-warnings>" COMMAND_EXPAND_LISTS)
add_library(gpu_host_object STATIC EXCLUDE_FROM_ALL gpu_host.o)
set_target_properties(gpu_host_object PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(gpu_host_object INTERFACE tlua_core_static tlua_options stdc++)

add_executable(gpu_host_on_stand_in EXCLUDE_FROM_ALL stand_in/runtime.c)
target_compile_definitions(gpu_host_on_stand_in PRIVATE _GNU_SOURCE)
target_link_libraries(gpu_host_on_stand_in PRIVATE gpu_host_object stand_in_driver)

add_executable(gpu_host EXCLUDE_FROM_ALL gpu_host.o)
target_link_libraries(gpu_host PRIVATE gpu_host_object CUDA::cudart_static)
add_dependencies(gpu_host gpu_host_object)

set_target_properties(gpu_host gpu_host_on_stand_in PROPERTIES
  LINKER_LANGUAGE C RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(tlua_c_tests gpu_host gpu_host_on_stand_in)

# ---- Specs. With no free lists, a stray access has no slack to hide in ----

function(add_device_spec name spec)
  tlua_add_test(cuda/${name} FIXTURE c_tests
    COMMAND env TLUA_SPEC_DEVICE=cuda:0 ${ARGN} ${busted} spec/${spec}_spec.lua)
endfunction()

file(GLOB own_specs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_spec.lua)
foreach(spec IN LISTS own_specs)
  string(REPLACE _spec.lua "" name ${spec})
  add_device_spec(${name} cuda/${name} TLUA_CUDA_REUSE=0)
endforeach()
add_device_spec(streams:reusing cuda/streams)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS specs.txt)
file(STRINGS specs.txt rows REGEX "^[a-z]")
foreach(row IN LISTS rows)
  separate_arguments(row UNIX_COMMAND "${row}")
  list(APPEND row 1)
  list(POP_FRONT row name share)
  add_device_spec(${name} ${name} TLUA_CUDA_REUSE=0 TLUA_ROUNDS=${share})
endforeach()
