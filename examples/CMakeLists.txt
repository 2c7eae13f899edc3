# The example hosts, built only on request: cmake --build build --target smallest_host darkroom

foreach(name smallest_host darkroom)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(${name} PRIVATE tlua::tlua tlua_options)
endforeach()
