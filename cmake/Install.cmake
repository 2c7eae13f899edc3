# Installs a tree that can be moved, and lets CPack make a .deb of it. LuaRocks takes only the module.

if(TLUA_ROCK_DIR)
  install(TARGETS tlua_module LIBRARY DESTINATION "${TLUA_ROCK_DIR}")
  return()
endif()

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tlua)
set_target_properties(tlua_lua PROPERTIES INSTALL_RPATH $ORIGIN)

install(TARGETS tlua_cli)
install(TARGETS tlua_module LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/lua/5.4)
install(TARGETS tlua_core tlua_lua tlua_core_static tlua_lua_static EXPORT tlua)
install(DIRECTORY include/tlua TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md)
install(FILES README.md TYPE DOC)
install(FILES docs/tlua.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(EXPORT tlua NAMESPACE tlua:: FILE tluaTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(tluaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tluaConfig.cmake cmake/Dependencies.cmake
  "${PROJECT_BINARY_DIR}/tluaConfigVersion.cmake" DESTINATION ${package_dir})

file(RELATIVE_PATH up_to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
foreach(name tlua tlua-core)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

# The program runs cmake/write_NAME.lua, which writes the output from its help.
function(tlua_write_from_help name argument output)
  add_custom_command(OUTPUT "${output}" DEPENDS tlua_cli cmake/read_help.lua cmake/write_${name}.lua
    COMMAND tlua_cli -E -e "package.path = './?.lua'" write_${name}.lua "${argument}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/cmake" VERBATIM)
  add_custom_target(tlua_${name} ALL DEPENDS "${output}")
endfunction()

# A cross build cannot run the program, so it has no type definitions and no reference.
if(NOT CMAKE_CROSSCOMPILING)
  set(types "${PROJECT_BINARY_DIR}/types")
  file(MAKE_DIRECTORY "${types}/tlua")
  tlua_write_from_help(types "${types}" "${types}/tlua.lua")
  install(DIRECTORY "${types}" DESTINATION ${CMAKE_INSTALL_DATADIR}/tlua)

  set(reference "${PROJECT_BINARY_DIR}/reference.md")
  tlua_write_from_help(reference "${reference}" "${reference}")
  install(FILES "${reference}" DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The tlua project")
  set(CPACK_PACKAGE_DESCRIPTION "Strided views, broadcasting and fused CPU and CUDA kernels behind Lua's
operators: the tlua program, the module for lua5.4, and the libraries for C hosts.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION interpreters)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # dpkg-shlibdeps cannot see what is loaded or run on first use. tlua starts without any of it.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS liblua5.4-dev libsleef-dev
    libopenblas0 liblapacke "libzip5 | libzip4t64 | libzip4" libjansson4 zlib1g libcsv3
    "libpng16-16t64 | libpng16-16" "libjpeg62-turbo | libjpeg-turbo8" "gnuplot-nox | gnuplot")
  include(CPack)
endif()
