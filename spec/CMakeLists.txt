# Registers the tests. A missing test tool does not stop the build, but it does fail the tests.

set(test_environment
  "TLUA_PROGRAM=$<TARGET_FILE:tlua_cli>"
  "TLUA_MODULE_DIR=$<TARGET_FILE_DIR:tlua_module>"
  TLUA_HAS_CUDA=${TLUA_HAS_CUDA})

# Stock lua5.4 can load a sanitized module only with the sanitizer's runtime preloaded.
if(TLUA_SANITIZE)
  list(APPEND test_environment TLUA_SANITIZED=1 UBSAN_OPTIONS=print_stacktrace=1
    ASAN_OPTIONS=allocator_may_return_null=1 TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0)
endif()
if(TLUA_SANITIZE MATCHES "(a)ddress|(t)hread")
  execute_process(
    COMMAND "${CMAKE_C_COMPILER}" -print-file-name=lib${CMAKE_MATCH_1}${CMAKE_MATCH_2}san.so
    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND test_environment "TLUA_PRELOAD=${sanitizer_runtime}")
endif()

# The regular expression catches a spec that holds no tests, which busted would pass.
function(tlua_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "FIXTURE" "COMMAND")
  add_test(NAME ${name} COMMAND ${test_COMMAND} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${test_environment}"
    FIXTURES_REQUIRED "${test_FIXTURE}"
    FAIL_REGULAR_EXPRESSION "(^|\n)0 successes / 0 failures / 0 errors / 0 pending"
    TIMEOUT 600)
endfunction()

function(tlua_add_test_per_isa name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "FIXTURE" "COMMAND")
  foreach(isa IN LISTS TLUA_ISAS)
    tlua_add_test(${name}:${isa} FIXTURE ${test_FIXTURE}
      COMMAND sh spec/support/with_isa.sh ${isa} ${test_COMMAND})
    set_tests_properties(${name}:${isa} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# ---- Specs, on busted ----

find_program(LUA_INTERPRETER lua5.4)
execute_process(COMMAND "${LUA_INTERPRETER}" -e "require 'busted.runner'"
  RESULT_VARIABLE busted_status OUTPUT_QUIET ERROR_QUIET)
if(NOT busted_status EQUAL 0)
  message(STATUS "No lua5.4 with busted: tlua builds, but the specs will fail")
endif()

set(busted $<TARGET_FILE:tlua_cli> spec/support/run_busted.lua)

file(GLOB specs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  *_spec.lua property/*_spec.lua)
foreach(spec IN LISTS specs)
  string(REGEX REPLACE "_spec\\.lua$" "" name ${spec})
  if(spec MATCHES "^property/")
    tlua_add_test_per_isa(${name} COMMAND ${busted} spec/${spec})
  else()
    tlua_add_test(${name} FIXTURE c_tests COMMAND ${busted} spec/${spec})
  endif()
endforeach()

# ---- C tests, on cmocka ----

add_library(pty MODULE EXCLUDE_FROM_ALL support/pty.c)
set_target_properties(pty PROPERTIES PREFIX "")
target_include_directories(pty PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(pty PRIVATE tlua_options util)

add_custom_target(tlua_c_tests DEPENDS pty smallest_host darkroom)

# ---- Wrong arguments, interrupts and failing allocations, in a host of their own ----

add_executable(faults_host EXCLUDE_FROM_ALL faults/host.c)
target_compile_definitions(faults_host PRIVATE _GNU_SOURCE)
target_link_libraries(faults_host PRIVATE tlua_lua_static tlua_options Threads::Threads)
foreach(allocator malloc calloc realloc aligned_alloc open_memstream mmap)
  target_link_options(faults_host PRIVATE LINKER:--wrap=${allocator})
endforeach()
add_dependencies(tlua_c_tests faults_host)
foreach(script misuse allocations)
  tlua_add_test(faults/${script} FIXTURE c_tests
    COMMAND $<TARGET_FILE:faults_host> spec/faults/${script}.lua)
endforeach()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY OR NOT DLPACK_INCLUDE_DIR)
  message(STATUS "No cmocka or no DLPack header: tlua builds, but the C tests will fail")
  add_test(NAME c/a_package_is_missing COMMAND "${CMAKE_COMMAND}" -E false)
  return()
endif()

# They are left out of the default build, so CTest builds them when it needs them.
add_test(NAME c/build
  COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target tlua_c_tests)
set_tests_properties(c/build PROPERTIES FIXTURES_SETUP c_tests RUN_SERIAL ON)

file(GLOB c_tests CONFIGURE_DEPENDS c/*_test.c)
foreach(source IN LISTS c_tests)
  get_filename_component(program "${source}" NAME_WE)
  add_executable(${program} EXCLUDE_FROM_ALL "${source}")
  target_compile_definitions(${program} PRIVATE _GNU_SOURCE)
  target_compile_options(${program} PRIVATE -ffp-contract=off)
  target_include_directories(${program} PRIVATE "${CMOCKA_INCLUDE_DIR}"
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src/core" "${PROJECT_SOURCE_DIR}/kernels")
  target_link_libraries(${program} PRIVATE
    tlua_lua_static tlua_options "${CMOCKA_LIBRARY}" Threads::Threads m)
  add_dependencies(tlua_c_tests ${program})
  string(REGEX REPLACE "_test$" "" name ${program})
  tlua_add_test_per_isa(c/${name} FIXTURE c_tests COMMAND $<TARGET_FILE:${program}>)
endforeach()
target_include_directories(dlpack_test SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
target_link_options(embedding_test PRIVATE LINKER:--wrap=malloc,--wrap=aligned_alloc)
# This one calls the kernels, which no library exports.
target_sources(bounds_test PRIVATE ${engine_objects})
target_link_options(bounds_test PRIVATE -fno-lto)

if(TLUA_HAS_CUDA)
  add_subdirectory(cuda)
endif()
