# Defines tlua::lua and tlua::sleef, both in the build and in the installed package. A host with a Lua
# of its own sets LUA_INCLUDE_DIR and LUA_LIBRARY first.

find_package(Threads REQUIRED)
find_package(Lua 5.4 EXACT) # which a host of the engine alone can do without
find_library(SLEEF_LIBRARY sleef)

if(NOT TARGET tlua::lua)
  add_library(tlua::lua INTERFACE IMPORTED GLOBAL)
  if(LUA_FOUND)
    target_include_directories(tlua::lua INTERFACE ${LUA_INCLUDE_DIR})
    target_link_libraries(tlua::lua INTERFACE ${LUA_LIBRARIES})
  endif()
  add_library(tlua::sleef INTERFACE IMPORTED GLOBAL)
  target_link_libraries(tlua::sleef INTERFACE "$<IF:$<BOOL:${SLEEF_LIBRARY}>,${SLEEF_LIBRARY},sleef>")
endif()
