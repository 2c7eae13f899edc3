cmake_minimum_required(VERSION 3.21)
project(tlua DESCRIPTION "A tensor runtime for Lua 5.4" LANGUAGES C)

option(TLUA_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TLUA_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(TLUA_WERROR "Treat compiler warnings as errors" OFF)
set(TLUA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Lua 5.4 EXACT REQUIRED)
find_package(Threads REQUIRED)
find_path(SLEEF_INCLUDE_DIR sleef.h REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

# Tiny calls cross many small functions. Fat objects keep the libraries usable by any linker.
add_library(tlua_inlining INTERFACE)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(tlua_inlining INTERFACE $<$<CONFIG:Release>:-flto -ffat-lto-objects>)
  target_link_options(tlua_inlining INTERFACE $<$<CONFIG:Release>:-flto=auto>)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    # The string instructions that GCC would choose take longer to start than a tiny op takes.
    target_compile_options(tlua_inlining INTERFACE -mstringop-strategy=libcall)
  endif()
endif()

add_library(tlua_options INTERFACE)
target_compile_options(tlua_options INTERFACE
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
  $<$<BOOL:${TLUA_WERROR}>:-Werror>)
if(TLUA_SANITIZE)
  target_compile_options(tlua_options INTERFACE
    -fsanitize=${TLUA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(tlua_options INTERFACE -fsanitize=${TLUA_SANITIZE})
endif()

include(cmake/Kernels.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/core/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/core/cuda/[^/]*$")
add_library(tlua_core STATIC ${core_sources} $<TARGET_OBJECTS:tlua_kernels>)
add_library(tlua::core ALIAS tlua_core)
target_include_directories(tlua_core PUBLIC include PRIVATE src/core .)
target_compile_definitions(tlua_core PRIVATE _GNU_SOURCE)
target_compile_options(tlua_core PRIVATE -ffp-contract=off -fno-semantic-interposition)
target_link_libraries(tlua_core PRIVATE tlua_options tlua_inlining ${SLEEF_LIBRARY} Threads::Threads m)
include(cmake/Cuda.cmake)

# The binding takes Lua's symbols from whichever program it ends up in.
file(GLOB binding_sources CONFIGURE_DEPENDS src/lua/*.c)
add_library(tlua_binding STATIC ${binding_sources})
add_library(tlua::tlua ALIAS tlua_binding)
target_include_directories(tlua_binding PUBLIC ${LUA_INCLUDE_DIR})
target_link_libraries(tlua_binding PUBLIC tlua_core PRIVATE tlua_options tlua_inlining)
target_compile_options(tlua_binding PRIVATE -fno-semantic-interposition)

# nodelete keeps the code of worker threads and thread destructors mapped after lua_close.
add_library(tlua_module MODULE $<TARGET_OBJECTS:tlua_binding>)
set_target_properties(tlua_module PROPERTIES OUTPUT_NAME tlua PREFIX "")
target_link_libraries(tlua_module PRIVATE tlua_core tlua_options)
target_link_options(tlua_module PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)

add_subdirectory(src/lua/cli)
add_subdirectory(bench)
if(TLUA_TESTS)
  enable_testing()
  add_subdirectory(spec)
endif()
