#!/usr/bin/env bash
# Installs what omabox needs of the system: packages, and a Hyprland of its own if need be. `omabox setup` runs this.
#
#   system.sh PYTHON DATA_FOLDER [--yes]
set -euo pipefail
here=$(dirname "$(readlink -f "$0")") python=$1 data=$2 assume_yes=${3:-}
# shellcheck source=installer/packages.sh
source "$here/packages.sh"
# shellcheck source=installer/needs.sh
source "$here/needs.sh"

has_hyprland() {
  "$python" -P -c 'from omabox.runtimes.hyprland import find_hyprland as find; print(find().program)' 2>/dev/null
}

install_hyprland() {
  local found wanted="$PRIVATE_SUITE $PRIVATE_PACKAGES"
  if found=$(has_hyprland) && [[ $found != "$data"/* || $(<"$data/hyprland/.packages") == "$wanted" ]] 2>/dev/null; then
    return
  fi
  command -v mmdebstrap >/dev/null || fail "there is no Hyprland 0.55 or later; upgrade it, and run this again"
  echo "Unpacking Debian's Hyprland into $data/hyprland (about 450 MB). Only boxes run it."
  unpack_debian "$PRIVATE_SUITE" "$PRIVATE_PACKAGES" "$data/hyprland"
  has_hyprland >/dev/null || fail "the unpacked Hyprland does not run; see \`omabox doctor\`"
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

install_for_boxes_only
install_hyprland
