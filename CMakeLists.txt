cmake_minimum_required(VERSION 3.21)

file(STRINGS include/tlua/tensor.h version REGEX "define TL_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(tlua VERSION ${version} DESCRIPTION "A tensor runtime for Lua 5.4" LANGUAGES C)

option(TLUA_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TLUA_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(TLUA_EDITOR "Give the prompt line editing if libedit is found" ON)
option(TLUA_LIBRARIES "Use the libraries for BLAS, LAPACK and file formats that are found" ON)
option(TLUA_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(TLUA_WERROR "Treat compiler warnings as errors" OFF)
set(TLUA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release) # for tlua's own targets, in a host that has chosen none
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Embed.cmake)
find_package(Lua 5.4 EXACT REQUIRED)
include(cmake/Dependencies.cmake)
find_path(SLEEF_INCLUDE_DIR sleef.h REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

# Tiny calls cross many small functions. Fat objects let tests link without doing it again.
add_library(tlua_inlining INTERFACE)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(tlua_inlining INTERFACE $<$<CONFIG:Release>:-flto -ffat-lto-objects>)
  target_link_options(tlua_inlining INTERFACE $<$<CONFIG:Release>:-flto=auto>)
  set(merging_options $<$<CONFIG:Release>:-flto=auto -flinker-output=nolto-rel -fPIC>)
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
include(cmake/OnDemand.cmake)
add_library(tlua_engine OBJECT ${core_sources})
target_include_directories(tlua_engine PRIVATE include src/core .)
target_compile_definitions(tlua_engine PRIVATE _GNU_SOURCE)
target_compile_options(tlua_engine PRIVATE -ffp-contract=off -fno-semantic-interposition)
target_link_libraries(tlua_engine PRIVATE tlua_options tlua_inlining)
include(cmake/Cuda.cmake)

file(GLOB_RECURSE lua_parts CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" src/lua/lib/*.lua)
list(TRANSFORM lua_parts REPLACE "^src/lua/lib/(.*)\\.lua$" "lib.\\1=\\0")
list(TRANSFORM lua_parts REPLACE "^([^=/]*)/(.*=)" "\\1.\\2")
tlua_embed("${PROJECT_BINARY_DIR}/lua_parts.c" tlua_lib ${lua_parts})

# A Lua that is built as C++ throws its errors through the binding.
file(GLOB binding_sources CONFIGURE_DEPENDS src/lua/*.c)
add_library(tlua_binding OBJECT ${binding_sources} "${PROJECT_BINARY_DIR}/lua_parts.c")
target_include_directories(tlua_binding PRIVATE include ${LUA_INCLUDE_DIR})
target_compile_definitions(tlua_binding PRIVATE _DEFAULT_SOURCE)
target_compile_options(tlua_binding PRIVATE -fno-semantic-interposition -fexceptions)
target_link_libraries(tlua_binding PRIVATE tlua_options tlua_inlining)
include(cmake/Mpi.cmake)

include(cmake/Libraries.cmake)
add_subdirectory(src/lua/cli)
if(TLUA_INSTALL)
  include(cmake/Install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
if(TLUA_TESTS)
  enable_testing()
  add_subdirectory(spec)
endif()
