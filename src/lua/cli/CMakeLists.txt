# The tlua program. It exports Lua's symbols and the library's, for C modules to use.

add_executable(tlua_cli main.c options.c ${binding_objects} ${engine_objects})
set_target_properties(tlua_cli PROPERTIES
  OUTPUT_NAME tlua
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  ENABLE_EXPORTS ON)
target_compile_definitions(tlua_cli PRIVATE _DEFAULT_SOURCE)
target_include_directories(tlua_cli PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(tlua_cli SYSTEM PRIVATE "${LUA_INCLUDE_DIR}")
target_link_libraries(tlua_cli PRIVATE
  tlua_options tlua_inlining ${SLEEF_LIBRARY} ${system_libraries})

if(TLUA_EDITOR)
  find_path(EDIT_INCLUDE_DIR histedit.h)
  find_library(EDIT_LIBRARY edit)
endif()
if(TLUA_EDITOR AND EDIT_INCLUDE_DIR AND EDIT_LIBRARY)
  target_sources(tlua_cli PRIVATE editor.c history.c)
  target_include_directories(tlua_cli SYSTEM PRIVATE "${EDIT_INCLUDE_DIR}")
  target_link_libraries(tlua_cli PRIVATE "${EDIT_LIBRARY}")
else()
  message(STATUS "Building the prompt without line editing")
  target_sources(tlua_cli PRIVATE no_editor.c)
endif()

# A static Lua starts and runs faster. Taking the one beside the library that was found keeps it
# in step with the headers. C modules may call any part of it, hence the whole archive.
list(GET LUA_LIBRARIES 0 lua_library)
string(REGEX REPLACE "\\.so[.0-9]*$" ".a" lua_archive "${lua_library}")
if(lua_archive MATCHES "\\.a$" AND EXISTS "${lua_archive}")
  target_link_libraries(tlua_cli PRIVATE
    -Wl,--whole-archive "${lua_archive}" -Wl,--no-whole-archive m ${CMAKE_DL_LIBS})
else()
  target_link_libraries(tlua_cli PRIVATE ${LUA_LIBRARIES})
endif()
