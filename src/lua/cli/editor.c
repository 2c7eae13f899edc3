/* Line editing on libedit, with completion and pasting. */
#include "editor.h"
#include "history.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

/* A terminal that is asked to puts marks around a paste. */
#define MARK_PASTES "\033[?2004h"
#define STOP_MARKING "\033[?2004l"

typedef struct {
  lua_State *L;
  EditLine *line;
  History *entries;
  const char *prompt;
  char *text;
  bool marks_pastes, is_cancelled;
} editor;

static editor *editor_of(EditLine *line) {
  editor *own;
  el_get(line, EL_CLIENTDATA, &own);
  return own;
}

static char *prompt_of(EditLine *line) { return (char *)editor_of(line)->prompt; }

/* ---- Completion ---- */

static size_t length_of(const char *choice) { return strcspn(choice, "\n"); }
static const char *after(const char *choice) { return choice + length_of(choice) + 1; }

/* It never ends inside a character. */
static size_t common_length(const char *choices) {
  size_t common = length_of(choices);
  for (const char *choice = choices; *choice; choice = after(choice))
    while (strncmp(choice, choices, common) != 0) common--;
  while (common && (choices[common] & 0xc0) == 0x80) common--;
  return common;
}

static void list_choices(const char *choices) {
  struct winsize size = {0};
  int widest = 0, column = 0;
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  for (const char *choice = choices; *choice; choice = after(choice))
    if ((int)length_of(choice) > widest) widest = (int)length_of(choice);
  int columns = (size.ws_col ? size.ws_col : 80) / (widest + 2);
  for (const char *choice = choices; *choice; choice = after(choice), column++) {
    if (column == 0 || column >= columns) column = 0, putchar('\n');
    printf("%-*.*s", widest + 2, (int)length_of(choice), choice);
  }
  putchar('\n');
}

static bool has_more_input(void) {
  return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0;
}

/* A tab that starts a line, or that comes amid an unmarked paste, is only a tab. */
static unsigned char complete(EditLine *line, int key) {
  (void)key;
  const LineInfo *info = el_line(line);
  char *text = strndup(info->buffer, (size_t)(info->cursor - info->buffer));
  size_t typed = 0;
  bool is_plain = !text || !text[strspn(text, " \t")] || has_more_input();
  char *choices = is_plain ? NULL : tl_lua_complete(editor_of(line)->L, text, &typed);
  free(text);
  if (is_plain) return el_insertstr(line, "\t") == 0 ? CC_REFRESH : CC_ERROR;
  if (!choices) return CC_ERROR;
  size_t common = common_length(choices);
  bool lists = common <= typed && *after(choices);
  if (lists) list_choices(choices);
  choices[common] = '\0';
  if (common > typed) el_insertstr(line, choices + typed);
  free(choices);
  return lists ? CC_REDISPLAY : CC_REFRESH;
}

/* ---- Pasting ---- */

static bool skip_to_end_mark(EditLine *line) {
  wchar_t letter;
  for (const wchar_t *mark = L"[201~"; *mark; mark++)
    if (el_wgetc(line, &letter) != 1 || letter != *mark) return false;
  return true;
}

/* Takes the text as it is, to be edited, and run only by Enter. */
static unsigned char paste(EditLine *line, int key) {
  (void)key;
  for (wchar_t letter; el_wgetc(line, &letter) == 1;) {
    if (letter == L'\033' && skip_to_end_mark(line)) break;
    if (letter != L'\033')
      el_winsertstr(line, (wchar_t[]){letter == L'\r' ? L'\n' : letter, L'\0'});
  }
  return CC_REFRESH;
}

/* ---- Reading ---- */

static void tell_terminal(const editor *own, const char *code) {
  if (own->marks_pastes) fputs(code, stdout);
  fflush(stdout);
}

/* Ctrl-C is a key here, as a signal that came between two reads would be missed. */
static unsigned char cancel(EditLine *line, int key) {
  (void)key;
  editor_of(line)->is_cancelled = true;
  return CC_EOF;
}

/* A shell turns the marks off when it puts the program back in the foreground. */
static void mark_again(int number) {
  (void)number;
  if (write(STDOUT_FILENO, MARK_PASTES, strlen(MARK_PASTES)) < 0) return;
}

static tl_lua_line read_line(void *context, const char *prompt, const char **text) {
  editor *own = context;
  int count;
  own->prompt = prompt;
  own->is_cancelled = false;
  el_set(own->line, EL_PREP_TERM,
         1); /* so that no key after the prompt meets the terminal's own editing */
  tell_terminal(own, MARK_PASTES);
  void (*before)(int) = signal(SIGCONT, own->marks_pastes ? mark_again : SIG_DFL);
  errno = 0;
  const char *line = el_gets(own->line, &count);
  bool is_cancelled = !line && (own->is_cancelled || (count < 0 && errno == EINTR));
  signal(SIGCONT, before);
  tell_terminal(own, STOP_MARKING);
  if (!line) return is_cancelled ? TL_LINE_CANCELLED : TL_LINE_END;
  free(own->text);
  size_t length = strlen(line);
  *text = own->text = strndup(line, length - (length && line[length - 1] == '\n'));
  return own->text ? TL_LINE_READ : TL_LINE_END;
}

static void remember(void *context, const char *entry) {
  cli_add_to_history(((editor *)context)->entries, entry);
}

static void configure(editor *own) {
  static const char *const keys[][2] = {{"^I", "complete"},
                                        {"^C", "cancel"},
                                        {"\033[200~", "paste"},
                                        {"^R", "em-inc-search-prev"},
                                        {"^W", "ed-delete-prev-word"},
                                        {"\033[3~", "ed-delete-next-char"},
                                        {"\033[1~", "ed-move-to-beg"},
                                        {"\033[4~", "ed-move-to-end"},
                                        {"\033[1;5C", "em-next-word"},
                                        {"\033[1;5D", "ed-prev-word"}};
  EditLine *line = own->line;
  el_set(line, EL_CLIENTDATA, own);
  el_set(line, EL_EDITOR, "emacs");
  el_set(line, EL_SIGNAL, 1);
  el_set(line, EL_PROMPT, prompt_of);
  el_set(line, EL_HIST, history, own->entries);
  el_wset(line, EL_ADDFN, L"complete", L"Completes a name", complete);
  el_wset(line, EL_ADDFN, L"cancel", L"Drops the entry", cancel);
  el_set(line, EL_SETTY, "-d", "-intr", NULL);
  el_wset(line, EL_ADDFN, L"paste", L"Takes a marked paste", paste);
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    el_set(line, EL_BIND, keys[i][0], keys[i][1], NULL);
  el_source(line, NULL);
}

tl_status cli_prompt(lua_State *L) {
  const char *kind = getenv("TERM");
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) return tl_lua_prompt(L, NULL);
  setlocale(LC_CTYPE, "C.UTF-8");
  editor own = {L, el_init("tlua", stdin, stdout, stderr), cli_load_history(),
                .marks_pastes = kind && strcmp(kind, "dumb") != 0};
  if (own.line && own.entries) configure(&own);
  tl_status status = tl_lua_prompt(
      L, own.line && own.entries ? &(tl_lua_editor){read_line, remember, &own} : NULL);
  if (own.line) el_end(own.line);
  if (own.entries) history_end(own.entries);
  free(own.text);
  return status;
}
