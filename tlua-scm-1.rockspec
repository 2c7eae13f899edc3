-- `luarocks --lua-version 5.4 make` in a checkout installs the module. To install from a repository,
-- put its git URL in source.url.
rockspec_format = "3.0"
package = "tlua"
version = "scm-1"

source = {url = "git+file://."}

description = {
  summary = "A tensor runtime for Lua 5.4",
  detailed = "Strided views, broadcasting and fused CPU and CUDA kernels behind Lua's operators.",
}

supported_platforms = {"linux"}
dependencies = {"lua >= 5.4, < 5.5"}
external_dependencies = {SLEEF = {library = "sleef"}}

build = {
  type = "cmake",
  variables = {
    CMAKE_BUILD_TYPE = "Release",
    LUA_INCLUDE_DIR = "$(LUA_INCDIR)",
    TLUA_ROCK_DIR = "$(LIBDIR)",
    TLUA_EDITOR = "OFF",
    TLUA_TESTS = "OFF",
  },
}
