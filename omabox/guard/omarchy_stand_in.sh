#!/bin/sh
# Made by omabox, for guarded shells. It stands in for `omarchy` and each `omarchy-*`, and runs those that only read.
name=${0##*/}
unguarded=$(printf %s "$PATH" | tr : '\n' | grep -vxF -- "${0%/*}" | paste -sd:)

is_installed() { PATH=$unguarded command -v "$1" >/dev/null; }

# Prints the words with a dash before each.
dashed() { for word; do printf %s "-$word"; done; }

# `omarchy theme list` and `omarchy-theme-list` are one command.
only_reads() {
  case $name$(dashed "$@") in
  omarchy | omarchy-commands | omarchy-commands-* | omarchy-version | omarchy-version-*) return 0 ;;
  omarchy-hw-recover-*) return 1 ;;
  omarchy-hw-* | omarchy-installed-* | omarchy-cmd-present-* | omarchy-cmd-missing-*) return 0 ;;
  omarchy-pkg-present-* | omarchy-pkg-missing-* | omarchy-toggle-enabled-* | omarchy-drive-info-*) return 0 ;;
  omarchy-plugin-list-* | omarchy-plugin-validate-* | omarchy-plugin-catalog | omarchy-theme-color-*) return 0 ;;
  omarchy-theme-bg-current | omarchy-update-available | omarchy-hibernation-available | omarchy-system-stats) return 0 ;;
  omarchy-default-browser | omarchy-default-editor | omarchy-default-terminal) return 0 ;;
  # Further on, a word such as `list` may be an argument.
  omarchy-*-*-*) return 1 ;;
  omarchy-*-list | omarchy-*-current | omarchy-*-status | omarchy-*-present) return 0 ;;
  esac
  return 1
}

# `omarchy` shows help for a group's bare name, and for --help right after a command's name.
only_asks_for_help() {
  [ "$name" = omarchy ] || return 1
  words=$(dashed "$@")
  case $words in
  *---help) words=${words%---help} ;;
  *--h) words=${words%--h} ;;
  *)
    real=$(PATH=$unguarded command -v omarchy) && [ $# = 1 ] && ! is_installed "omarchy-$1" || return 1
    set -- "${real%/*}/omarchy-$1-"*
    [ -e "$1" ]
    return
    ;;
  esac
  [ $# -le 2 ] || is_installed "omarchy$words"
}

if only_reads "$@" || only_asks_for_help "$@"; then
  PATH=$unguarded exec "$name" "$@"
fi
echo "omabox: the display guard keeps $name from the user's desktop; use a box (omabox skill)," \
  "or if the user asked for this: omabox host -- $name ..." >&2
exit 1
