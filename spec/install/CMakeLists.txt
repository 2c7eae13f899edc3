# A host's project, for scripts/check-install. It takes tlua from the git repository TLUA_REPOSITORY
# if that is set, and otherwise from an installed package.
cmake_minimum_required(VERSION 3.21)
project(host C)

if(TLUA_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(tlua GIT_REPOSITORY "${TLUA_REPOSITORY}" GIT_TAG "${TLUA_COMMIT}")
  FetchContent_MakeAvailable(tlua)
else()
  find_package(tlua 0.1 REQUIRED)
endif()

foreach(kind "" _static)
  add_executable(smallest_host${kind} smallest_host.c)
  target_link_libraries(smallest_host${kind} PRIVATE tlua::tlua${kind})
  add_executable(core_host${kind} core_host.c)
  target_link_libraries(core_host${kind} PRIVATE tlua::core${kind})
endforeach()
