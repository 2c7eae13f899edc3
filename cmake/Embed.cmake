# tlua_embed(OUTPUT PREFIX NAME=FILE...) makes OUTPUT, a C file that holds the text of the files. It
# defines the arrays PREFIX_names and PREFIX_texts, their PREFIX_count, and a PREFIX_digest of all.
# The build runs this file as a script to write it.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(tlua_embed output prefix)
    list(TRANSFORM ARGN REPLACE "^[^=]*=" "" OUTPUT_VARIABLE files)
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" -DPREFIX=${prefix} "-DPAIRS=${ARGN}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
  endfunction()
  return()
endif()

foreach(pair IN LISTS PAIRS)
  string(REGEX MATCH "^([^=]*)=(.*)$" pair "${pair}")
  string(APPEND names "\"${CMAKE_MATCH_1}\",\n")
  file(READ "${CMAKE_MATCH_2}" digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND texts "\"${escaped}\",\n")
endforeach()

string(SHA1 digest "${names}${texts}")
file(WRITE "${OUTPUT}" "const char *const ${PREFIX}_names[] = {${names}};
const char *const ${PREFIX}_texts[] = {${texts}};
const int ${PREFIX}_count = sizeof ${PREFIX}_names / sizeof *${PREFIX}_names;
const char ${PREFIX}_digest[] = \"${digest}\";
")
