# A test-only stand-in for the CUDA driver and cuBLAS, and its Lua module. Neither is ever installed.

file(GLOB stand_in_sources CONFIGURE_DEPENDS device/*.c driver/*.c ptx/*.c)
add_library(stand_in_driver SHARED EXCLUDE_FROM_ALL ${stand_in_sources})
set_target_properties(stand_in_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${stand_in_directory}")
add_custom_command(TARGET stand_in_driver POST_BUILD VERBATIM COMMAND "${CMAKE_COMMAND}" -E
  create_symlink libcuda.so.1 "${stand_in_directory}/libcublas.so.${CUDAToolkit_VERSION_MAJOR}")
target_include_directories(stand_in_driver PUBLIC . PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(stand_in_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(stand_in_driver PRIVATE _GNU_SOURCE)
# The interpreter changes the rounding mode, and is too slow for the specs unless optimised.
target_compile_options(stand_in_driver PRIVATE
  -O2 -ffp-contract=off -frounding-math -fno-math-errno)
target_link_libraries(stand_in_driver PRIVATE tlua_options Threads::Threads m)
target_link_options(stand_in_driver PRIVATE LINKER:-z,nodelete)

add_library(stand_in_module MODULE EXCLUDE_FROM_ALL lua_module.c)
set_target_properties(stand_in_module PROPERTIES
  OUTPUT_NAME stand_in PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${stand_in_directory}")
target_include_directories(stand_in_module PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(stand_in_module PRIVATE stand_in_driver tlua_options)
add_dependencies(tlua_c_tests stand_in_module)

# ---- The stand-in's own tests, on cmocka ----

add_library(stand_in_harness STATIC EXCLUDE_FROM_ALL tests/harness.c)
target_include_directories(stand_in_harness PUBLIC "${CMOCKA_INCLUDE_DIR}")
target_compile_definitions(stand_in_harness PUBLIC _GNU_SOURCE)
target_compile_options(stand_in_harness PUBLIC -ffp-contract=off -frounding-math)
# The target CUDA::nvrtc would also link the toolkit's stub of the driver.
target_link_libraries(stand_in_harness PUBLIC
  stand_in_driver "${CUDA_nvrtc_LIBRARY}" tlua_options "${CMOCKA_LIBRARY}" Threads::Threads m)

function(stand_in_add_test name)
  add_executable(stand_in_${name}_test EXCLUDE_FROM_ALL tests/${name}_test.c)
  target_link_libraries(stand_in_${name}_test PRIVATE stand_in_harness)
  add_dependencies(tlua_c_tests stand_in_${name}_test)
  foreach(target IN LISTS ARGN)
    tlua_add_test(stand_in/${name}:${target} FIXTURE c_tests
      COMMAND $<TARGET_FILE:stand_in_${name}_test> ${target})
  endforeach()
endfunction()

stand_in_add_test(arithmetic sm_75 sm_90)
stand_in_add_test(maths sm_75 sm_90)
stand_in_add_test(threads sm_75 sm_90)
stand_in_add_test(driver sm_75)
stand_in_add_test(faults sm_75)
stand_in_add_test(assumptions sm_75)
