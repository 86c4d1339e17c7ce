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

install_packages "${DEBIAN_PACKAGES[*]}" "${ARCH_PACKAGES[*]}"
install_hyprland
