#!/usr/bin/env bash
# Installs what omabox needs of the system: packages, and a Hyprland of its own if need be. `omabox setup` runs this.
#
#   system.sh PYTHON DATA_FOLDER [--yes] [--check-namespaces] [--hyprland SUITE]
set -euo pipefail
here=$(dirname "$(readlink -f "$0")") python=$1 data=$2
shift 2
# shellcheck source=installer/packages.sh
source "$here/packages.sh"
# shellcheck source=installer/needs.sh
source "$here/needs.sh"
# shellcheck source=installer/namespaces.sh
source "$here/namespaces.sh"

while (($#)); do
  case $1 in
    --yes) assume_yes=1 ;;
    --check-namespaces) require_namespaces ;;
    --hyprland) chosen_suite=$2 && shift ;;
  esac
  shift
done

omabox() { "$python" -P -m omabox "$@"; }

# Prints the Hyprland that boxes would use.
find_hyprland() {
  "$python" -P -c 'from omabox.runtimes.hyprland import find_hyprland as find; print(find().program)' 2>/dev/null
}

has_browser() {
  "$python" -P -c 'import os; from omabox.system.browsers import find_browser; find_browser(os.environ["PATH"])' 2>/dev/null
}

# draws_a_frame FOLDER: whether a box comes up on the Hyprland in that folder.
draws_a_frame() (
  cd /
  box=$(OMABOX_HYPRLAND=$1 omabox up "trial-$$" --new --runtime bubblewrap --idle 2m) || exit
  trap 'omabox down "$box"' EXIT
  omabox shot -b "$box" -o - >/dev/null
)

# replace_hyprland SUITE: an existing private Hyprland stays in use until the new one has drawn a frame.
replace_hyprland() {
  local new=$data/hyprland.new
  command -v mmdebstrap >/dev/null || fail "install Hyprland 0.55 or later, or mmdebstrap to unpack Debian's; then run this again"
  echo "Unpacking the Hyprland of Debian $1 into $data/hyprland (about 450 MB). Only boxes run it."
  unpack_debian "$1" "$PRIVATE_PACKAGES" "$new"
  if [[ -e $data/hyprland ]]; then
    if ! draws_a_frame "$new"; then
      rm -rf "$new"
      fail "the Hyprland of Debian $1 drew no frame, so the one that you had is kept; upgrade omabox, or name another suite"
    fi
    retire "$data/hyprland" "$data" >/dev/null
  fi
  mv "$new" "$data/hyprland"
}

install_hyprland() {
  local found suite=$PRIVATE_SUITE packages=
  [[ ! -e $data/hyprland/.packages ]] || read -r suite packages <"$data/hyprland/.packages"
  if [[ ! ${chosen_suite:-} ]] && found=$(find_hyprland); then
    [[ $found == "$data"/* && $packages != "$PRIVATE_PACKAGES" ]] || return 0
  fi
  replace_hyprland "${chosen_suite:-$suite}"
  found=$(find_hyprland) || fail "the unpacked Hyprland does not run; see \`omabox doctor\`"
  [[ $found == "$data"/* ]] || echo "Boxes will use $found unless you set OMABOX_HYPRLAND=$data/hyprland."
}

# Running boxes may still use what an upgrade has replaced.
remove_retired() {
  [[ -e $data/retired ]] || return 0
  if [[ $(omabox ls --json) == "[]" ]]; then
    rm -rf "$data/retired"
  else
    echo "Running boxes may need $data/retired. Once they are down, \`omabox setup --system\` removes it."
  fi
}

# Debian's packages would start these in every user's own graphical session.
install_for_boxes_only() {
  local program new=()
  for program in waybar mako; do command -v "$program" >/dev/null || new+=("$program"); done
  install_packages "${DEBIAN_PACKAGES[*]}" "${ARCH_PACKAGES[*]}"
  for program in "${new[@]}"; do
    if [[ -L /etc/systemd/user/graphical-session.target.wants/$program.service ]]; then
      as_root "$program is for boxes, and should not start on your desktop" systemctl --global disable "$program.service"
    fi
  done
}

# list_missing "PROGRAM: WORDS"...
list_missing() {
  local need
  for need in "$@"; do
    command -v "${need%%:*}" >/dev/null || echo "  -${need#*:}"
  done
}

ask_user_to_install() {
  local required optional
  required=$(
    list_missing "${REQUIRED_PROGRAMS[@]}"
    find_hyprland >/dev/null || list_missing "mmdebstrap: Hyprland 0.55 or later, with Mesa and Xwayland"
  )
  optional=$(list_missing "${OPTIONAL_PROGRAMS[@]}")
  [[ ! $optional ]] || printf 'Some features need these, which you can install yourself:\n%s\n' "$optional"
  [[ ! $required ]] || fail "omabox does not know this distribution's packages; install these, and run this again:"$'\n'"$required"
}

case $(distribution) in
  other) ask_user_to_install ;;
  # Ubuntu's chromium is only a stub for a snap.
  ubuntu) install_for_boxes_only ;;
  *)
    has_browser || DEBIAN_PACKAGES+=(chromium) ARCH_PACKAGES+=(chromium)
    install_for_boxes_only
    ;;
esac
has_browser || echo "\`omabox browser\` needs Google Chrome, or a Chromium that is not a snap. Install one to use it."
install_hyprland
remove_retired
