/* Parses the command line and describes it. */
#include "options.h"

#include <lua.h>
#include <string.h>
#include <tlua/tensor.h>

static const cli_option known_flags[] = {
    {OPTION_WARNINGS, "-W"},       {OPTION_INTERACTIVE, "-i"}, {OPTION_BANNER, "-v"},
    {OPTION_NO_ENVIRONMENT, "-E"}, {OPTION_HELP, "--help"},    {OPTION_HELP, "-h"},
    {OPTION_VERSION, "--version"},
};

static bool equals(const char *word, const char *text) { return word && strcmp(word, text) == 0; }

static bool ends_options(const char *word) {
  return !word || word[0] != '-' || equals(word, "-") || equals(word, "--");
}

static cli_option read_flag(const char *word) {
  for (size_t i = 0; i < sizeof known_flags / sizeof *known_flags; i++)
    if (equals(word, known_flags[i].text)) return known_flags[i];
  return (cli_option){OPTION_UNKNOWN, word};
}

/* As in lua5.4, a separate value may not start with a dash. */
static cli_option read_value(const char *word, char **words, int *place) {
  cli_option option = {word[1] == 'e' ? OPTION_EXECUTE : OPTION_REQUIRE, word + 2};
  if (option.text[0] != '\0') return option;
  if (!words[*place] || words[*place][0] == '-') return (cli_option){OPTION_LACKS_VALUE, word};
  option.text = words[(*place)++];
  return option;
}

cli_option cli_next_option(char **words, int *place) {
  if (ends_options(words[*place])) return (cli_option){OPTION_NONE, NULL};
  const char *word = words[(*place)++];
  return word[1] == 'e' || word[1] == 'l' ? read_value(word, words, place) : read_flag(word);
}

static void note_option(cli_options *options, cli_option option) {
  switch (option.kind) {
  case OPTION_EXECUTE: options->executes = true; break;
  case OPTION_INTERACTIVE: options->interactive = options->banner = true; break;
  case OPTION_BANNER: options->banner = true; break;
  case OPTION_NO_ENVIRONMENT: options->no_environment = true; break;
  case OPTION_REQUIRE:
  case OPTION_WARNINGS: break;
  default: options->instead = option;
  }
}

cli_options cli_parse_options(char **words) {
  cli_options options = {.words = words};
  int place = 1;
  while (options.instead.kind == OPTION_NONE && !ends_options(words[place]))
    note_option(&options, cli_next_option(words, &place));
  options.script_is_stdin = equals(words[place], "-");
  if (equals(words[place], "--")) place++;
  if (words[place]) options.script = place;
  return options;
}

void cli_print_usage(FILE *stream, const char *program) {
  fprintf(stream,
          "usage: %s [options] [script [args]]\n"
          "Runs Lua 5.4 with the tensor library in the global 'tl'. With nothing to run, it\n"
          "opens a prompt on a terminal, and otherwise runs the standard input.\n"
          "\n"
          "Options:\n"
          "  -e code      run 'code'\n"
          "  -l mod       require 'mod' into the global 'mod'\n"
          "  -l g=mod     require 'mod' into the global 'g'\n"
          "  -i           open the prompt after running the script\n"
          "  -v           show the version, then go on\n"
          "  -E           ignore LUA_INIT, LUA_PATH and LUA_CPATH\n"
          "  -W           turn warnings on\n"
          "  --           end the options\n"
          "  -            end the options, and run the standard input as the script\n"
          "  -h, --help   show this text\n"
          "  --version    show the version\n"
          "\n"
          "Environment:\n"
          "  LUA_INIT     code, or @file, to run first; LUA_INIT_5_4 takes precedence\n"
          "  TLUA_THREADS how many threads to compute on\n"
          "  TLUA_ISA     the instruction set: baseline, avx2, avx512 or neon\n"
          "  TLUA_FUSE    0 runs each step at once\n"
          "  TLUA_HISTORY the prompt's history, in place of ~/.tlua_history; empty keeps none\n"
          "  NO_COLOR     turns the prompt's colours off\n",
          program);
}

void cli_print_version(void) {
  puts("tlua " TL_VERSION " (" LUA_RELEASE ")");
  fflush(stdout);
}
