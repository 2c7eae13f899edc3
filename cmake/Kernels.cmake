# Defines tlua_kernels: the CPU kernels, compiled once for each instruction set and dtype.
# A family of kernels has a folder, whose unit*.h are compiled once for each instruction set.
# TLUA_ISAS lists the instruction sets, from the plainest up.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(TLUA_ISAS baseline avx2 avx512)
  set(flags_avx2 -mavx2 -mfma -mf16c -mbmi2 -mtune=skylake)
  set(flags_avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c -mbmi2
                   -mtune=icelake-server -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # Every 64-bit Arm core has NEON, so the baseline is the same kernels under another name.
  set(TLUA_ISAS neon)
else()
  message(FATAL_ERROR "tlua has kernels for x86-64 and AArch64, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()

add_library(tlua_kernels OBJECT)
target_link_libraries(tlua_kernels PRIVATE tlua_options)
target_include_directories(tlua_kernels PRIVATE "${PROJECT_SOURCE_DIR}" "${SLEEF_INCLUDE_DIR}")
# Integers wrap, each float op rounds by itself, and nobody reads errno or the exception flags.
target_compile_options(tlua_kernels PRIVATE
  -fwrapv -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)

function(add_kernel_unit isa name text)
  set(unit "${PROJECT_BINARY_DIR}/kernels/${name}.c")
  file(CONFIGURE OUTPUT "${unit}" CONTENT "#define ISA ${isa}\n${text}")
  target_sources(tlua_kernels PRIVATE "${unit}")
  set_source_files_properties("${unit}" PROPERTIES COMPILE_OPTIONS "${flags_${isa}}")
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/dtypes.def)
file(STRINGS kernels/dtypes.def dtype_rows REGEX "^DTYPE")
file(GLOB families CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" kernels/cpu/*/unit*.h)
foreach(isa IN LISTS TLUA_ISAS)
  add_kernel_unit(${isa} ${isa} "#include \"kernels/cpu/isa_unit.h\"\n")
  foreach(family IN LISTS families)
    string(REGEX REPLACE "^kernels/cpu/(.*)/unit(.*)\\.h$" "\\1\\2" name ${family})
    add_kernel_unit(${isa} ${isa}_${name} "#include \"${family}\"\n")
  endforeach()
  foreach(row IN LISTS dtype_rows)
    string(REGEX MATCH "\\((.+), (.+), (.+), (.+), (.+)\\)" columns "${row}")
    add_kernel_unit(${isa} ${isa}_${CMAKE_MATCH_1} "\
#define ELEMENT_NAME ${CMAKE_MATCH_1}
#define ELEMENT_CONSTANT ${CMAKE_MATCH_2}
#define ELEMENT_TYPE ${CMAKE_MATCH_3}
#define ELEMENT_CLASS TL_CLASS_${CMAKE_MATCH_4}
#define ELEMENT_BITS ${CMAKE_MATCH_5}
#include \"kernels/cpu/dtype_unit.h\"
")
  endforeach()
endforeach()
