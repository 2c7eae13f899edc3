# Defines the libraries that hosts link, and the module for stock Lua. None of them links Lua: they
# take its symbols from the program, whose Lua may be built as C or as C++.
#
#   tlua::core, tlua::core_static   the engine
#   tlua::tlua, tlua::tlua_static   the binding, which brings in the engine and Lua

set(engine_objects $<TARGET_OBJECTS:tlua_engine> $<TARGET_OBJECTS:tlua_kernels>)
set(binding_objects $<TARGET_OBJECTS:tlua_binding>)
set(system_libraries Threads::Threads m ${CMAKE_DL_LIBS})

function(tlua_describe_library target name file)
  add_library(tlua::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME ${file}
    LINKER_LANGUAGE C VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# nodelete keeps the code of worker threads and thread destructors mapped after it is unloaded.
function(tlua_link_shared target)
  target_link_libraries(${target} PRIVATE tlua_options tlua_inlining)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
endfunction()

add_library(tlua_core SHARED ${engine_objects})
tlua_describe_library(tlua_core core tlua_core)
tlua_link_shared(tlua_core)
target_link_libraries(tlua_core PRIVATE ${SLEEF_LIBRARY} ${system_libraries})

add_library(tlua_lua SHARED ${binding_objects})
tlua_describe_library(tlua_lua tlua tlua)
tlua_link_shared(tlua_lua)
target_link_libraries(tlua_lua PUBLIC tlua_core INTERFACE tlua::lua)

add_library(tlua_module MODULE ${binding_objects} ${engine_objects})
set_target_properties(tlua_module PROPERTIES OUTPUT_NAME tlua PREFIX "")
tlua_link_shared(tlua_module)
target_link_libraries(tlua_module PRIVATE ${SLEEF_LIBRARY} ${system_libraries})

# A static library is one object whose private symbols are local, so that none can clash with a host's.
function(tlua_add_static_library target parts)
  set(merged "${PROJECT_BINARY_DIR}/${target}.o")
  add_custom_command(OUTPUT "${merged}" DEPENDS ${parts} ${ARGN} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib "${merging_options}" -o "${merged}" ${ARGN}
    COMMAND "${CMAKE_OBJCOPY}" --localize-hidden "${merged}"
    COMMENT "Merging the objects of ${target}")
  add_library(${target} STATIC "${merged}")
endfunction()

tlua_add_static_library(tlua_core_static "tlua_engine;tlua_kernels" ${engine_objects})
tlua_describe_library(tlua_core_static core_static tlua_core)
target_link_libraries(tlua_core_static INTERFACE tlua::sleef ${system_libraries})

tlua_add_static_library(tlua_lua_static tlua_binding ${binding_objects})
tlua_describe_library(tlua_lua_static tlua_static tlua)
target_link_libraries(tlua_lua_static INTERFACE tlua_core_static tlua::lua)
