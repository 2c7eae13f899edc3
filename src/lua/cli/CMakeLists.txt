# The tlua program. It exports Lua's symbols, which C modules expect to find in their host.

add_executable(tlua_cli allocator.c call.c main.c options.c prompt.c state.c)
set_target_properties(tlua_cli PROPERTIES
  OUTPUT_NAME tlua
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  ENABLE_EXPORTS ON)
target_compile_definitions(tlua_cli PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(tlua_cli PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(tlua_cli SYSTEM PRIVATE "${LUA_INCLUDE_DIR}")
target_link_libraries(tlua_cli PRIVATE tlua_binding tlua_options)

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
