#!/bin/sh
# Usage: with_isa.sh ISA COMMAND...
# Runs a test on one instruction set, or exits with 77, "skipped", if the machine lacks it. Asking
# before the test starts means that nothing a failing test prints can turn it into a skip.
export TLUA_ISA="$1"
shift

if ! refusal=$("$TLUA_PROGRAM" -E -e 'tl.zeros(1)' 2>&1); then
  echo "$refusal"
  case "$TLUA_ISA $refusal" in
  baseline*) exit 1 ;;
  *"this machine cannot run"*) exit 77 ;;
  *) exit 1 ;;
  esac
fi
exec "$@"
