// Splits PTX into words and single marks, and reads its numbers.
#include "ptx/parser.h"
#include "ptx/real.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void refuse(Parser *parser, const char *format, ...) {
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  complain("cannot load PTX line %u: %s", parser->line, message);
  longjmp(parser->refusal, 1);
}

bool text_is(Text text, const char *word) {
  return *text.start == *word && strncmp(text.start, word, text.length) == 0 && !word[text.length];
}

bool text_equal(Text left, Text right) {
  return left.length == right.length && memcmp(left.start, right.start, left.length) == 0;
}

static const char *past_blanks(Parser *parser, const char *at) {
  for (bool in_comment = false; *at; at++) {
    if (!in_comment && at[0] == '/' && at[1] == '/')
      at += strcspn(at, "\n") - 1;
    else if (at[0] == (in_comment ? '*' : '/') && at[1] == (in_comment ? '/' : '*'))
      in_comment = !in_comment, at++;
    else if (*at == '\n')
      parser->line++;
    else if (!in_comment && !isspace((unsigned char)*at))
      break;
  }
  return at;
}

static bool is_letter(char character) {
  return isalnum((unsigned char)character) || character == '_' || character == '$' ||
         character == '%';
}

// A mnemonic keeps its dots. A directive ends at the next one, as in ".reg.b32".
static const char *token_end(const char *start) {
  if (!is_letter(*start) && *start != '.') return *start ? start + 1 : start;
  for (const char *at = start + 1;; at++) {
    if (at[0] == ':' && at[1] == ':')
      at++;
    else if (!is_letter(*at) && (*at != '.' || *start == '.'))
      return at;
  }
}

static void resume_at(Parser *parser, const char *at) {
  const char *start = past_blanks(parser, at);
  parser->token = (Text){start, (int)(token_end(start) - start)};
}

Text take(Parser *parser) {
  Text token = parser->token;
  if (!*token.start) refuse(parser, "the text ends too soon");
  resume_at(parser, token.start + token.length);
  return token;
}

bool accept(Parser *parser, const char *word) {
  if (!text_is(parser->token, word)) return false;
  take(parser);
  return true;
}

void expect(Parser *parser, const char *word) {
  if (!accept(parser, word))
    refuse(parser, "expected '%s' but found '%.*s'", word, SPELLED(parser->token));
}

void skip_line(Parser *parser) {
  resume_at(parser, parser->token.start + strcspn(parser->token.start, "\n"));
}

bool at_number(const Parser *parser) {
  return isdigit((unsigned char)*parser->token.start) || *parser->token.start == '-';
}

static uint64_t real_bits(double value, const Type *type) {
  bool is_single = type && type->bits == 32;
  return is_single ? single_bits((float)value, &(Instruction){0}) : double_bits(value);
}

// Floats are mostly given as bits, after 0f or 0d. `type` may be NULL for an integer.
uint64_t take_number(Parser *parser, const Type *type) {
  bool negative = accept(parser, "-");
  const char *start = parser->token.start;
  if (!isdigit((unsigned char)*start))
    refuse(parser, "expected a number but found '%.*s'", SPELLED(parser->token));
  char *end;
  uint64_t bits;
  int prefix = start[0] == '0' ? tolower((unsigned char)start[1]) : 0;
  if (prefix == 'f' || prefix == 'd') {
    bits = strtoull(start + 2, &end, 16);
    if (negative) bits ^= UINT64_C(1) << (prefix == 'f' ? 31 : 63);
    if (prefix == 'd' && type && type->kind == KIND_SINGLE) bits = real_bits(double_of(bits), type);
  } else if (memchr(start, '.', parser->token.length)) {
    bits = real_bits((negative ? -1 : 1) * strtod(start, &end), type);
  } else {
    bits = strtoull(start, &end, 0) * (negative ? UINT64_MAX : 1);
  }
  resume_at(parser, end + (*end == 'U'));
  return bits;
}

uint32_t take_count(Parser *parser) {
  uint64_t count = take_number(parser, NULL);
  if (count >= 1 << 24) refuse(parser, "a count or a size is too large");
  return (uint32_t)count;
}
