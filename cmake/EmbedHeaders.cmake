# Writes OUTPUT, a C file that holds the text of FILES for NVRTC. src/core/cuda/compile.h declares
# what it defines.

set(names "")
set(texts "")
macro(embed name file)
  file(READ "${file}" digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND names "\"${name}\",\n")
  string(APPEND texts "\"${escaped}\",\n")
endmacro()

foreach(file IN LISTS FILES)
  embed(${file} ${file})
endforeach()
foreach(name stdint.h stdbool.h math.h)
  embed(${name} kernels/cuda/standard.h)
endforeach()

string(SHA1 digest "${names}${texts}")
file(WRITE "${OUTPUT}" "#include \"cuda/compile.h\"
const char *const tl_header_names[] = {${names}};
const char *const tl_header_texts[] = {${texts}};
const int tl_header_count = sizeof tl_header_names / sizeof *tl_header_names;
const char tl_headers_digest[] = \"${digest}\";
")
