# The benchmarks of the C interface, built only on request: cmake --build build --target c_calls frame

add_executable(c_calls EXCLUDE_FROM_ALL c_calls.c)
target_link_libraries(c_calls PRIVATE tlua::core_static tlua_options)

add_executable(frame EXCLUDE_FROM_ALL frame.c)
target_link_libraries(frame PRIVATE tlua::tlua_static tlua_options)
