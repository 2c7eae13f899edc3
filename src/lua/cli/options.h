/* The command line: that of lua5.4, with --help and --version added. */
#ifndef TLUA_CLI_OPTIONS_H
#define TLUA_CLI_OPTIONS_H

#include <stdbool.h>
#include <stdio.h>

/* One word of the command line, or two where an option's value stands apart. */
typedef struct {
  enum {
    OPTION_NONE, /* the options are over */
    OPTION_EXECUTE,
    OPTION_REQUIRE,
    OPTION_WARNINGS,
    OPTION_INTERACTIVE,
    OPTION_BANNER,
    OPTION_NO_ENVIRONMENT,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_UNKNOWN,
    OPTION_LACKS_VALUE
  } kind;
  const char *text; /* the value of -e or -l; otherwise the option as it was typed */
} cli_option;

typedef struct {
  char **words; /* ends with NULL, and starts with the program's name */
  int script;   /* the script's place in words, or 0 if there is none */
  bool script_is_stdin;
  bool executes, interactive, banner, no_environment;
  cli_option instead; /* a mistake, --help or --version, if any: nothing else is then done */
} cli_options;

cli_options cli_parse_options(char **words);

/* Reads the option at words[*place], and moves *place past it. */
cli_option cli_next_option(char **words, int *place);

void cli_print_usage(FILE *stream, const char *program);
void cli_print_version(void);

#endif
