# Gives the binding the part of tlua.mpi that calls MPI, or else the file that stands in for it. The
# library is not linked: it is loaded when a rank requires the module.

if(TLUA_LIBRARIES)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(TLUA_LIBRARIES AND MPI_C_FOUND)
  list(GET MPI_C_LIBRARIES 0 mpi_library)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${mpi_library}" OUTPUT_VARIABLE mpi_description)
endif()
if(NOT mpi_description MATCHES "SONAME +([^\n]+)")
  message(STATUS "Building without MPI")
  target_sources(tlua_binding PRIVATE src/lua/mpi/absent.c)
  return()
endif()

set(mpi_sources src/lua/mpi/cores.c src/lua/mpi/job.c src/lua/mpi/library.c src/lua/mpi/step.c)
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_options)
target_sources(tlua_binding PRIVATE ${mpi_sources})
set_source_files_properties(${mpi_sources} PROPERTIES
  COMPILE_DEFINITIONS "_GNU_SOURCE;TLUA_MPI_FILE=\"${CMAKE_MATCH_1}\""
  COMPILE_OPTIONS "${mpi_options}")
