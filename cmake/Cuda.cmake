# Gives tlua_engine its CUDA back end. That takes only headers from the toolkit, as the libraries are
# loaded at run time. Without the toolkit, it gets a back end that says why it is absent.

if(TLUA_CUDA)
  find_package(CUDAToolkit 12.4 QUIET)
endif()
set(absent "${PROJECT_SOURCE_DIR}/src/core/cuda/absent.c")
if(NOT TLUA_CUDA OR NOT CUDAToolkit_FOUND OR NOT TARGET CUDA::nvrtc OR NOT TARGET CUDA::cublas)
  message(STATUS "Building without CUDA")
  set(TLUA_HAS_CUDA OFF)
  target_sources(tlua_engine PRIVATE "${absent}")
  return()
endif()
set(TLUA_HAS_CUDA ON)

file(GLOB device_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  kernels/*.h kernels/*.def kernels/ops/*.def kernels/formulas/*.h kernels/cuda/*)
set(embedded "${PROJECT_BINARY_DIR}/kernels/device_headers.c")
list(TRANSFORM device_headers REPLACE "^.+$" "\\0=\\0")
foreach(name stdint.h stdbool.h math.h)
  list(APPEND device_headers ${name}=kernels/cuda/standard.h)
endforeach()
tlua_embed("${embedded}" tl_header ${device_headers})

file(GLOB cuda_sources CONFIGURE_DEPENDS src/core/cuda/*.c)
list(REMOVE_ITEM cuda_sources "${absent}")
target_sources(tlua_engine PRIVATE ${cuda_sources} "${embedded}")
target_include_directories(tlua_engine SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_source_files_properties(src/core/cuda/libraries.c PROPERTIES
  COMPILE_DEFINITIONS "TL_TOOLKIT_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
