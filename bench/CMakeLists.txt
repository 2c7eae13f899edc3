# The benchmark of the C interface, built only on request: cmake --build build --target c_calls

add_executable(c_calls EXCLUDE_FROM_ALL c_calls.c)
target_link_libraries(c_calls PRIVATE tlua_core tlua_options)
