#!/usr/bin/env bash
# Installs omabox and what it needs, then tries it. Safe to run again, which also upgrades.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}/omabox
# shellcheck source=installer/packages.sh
source "$here/installer/packages.sh"

usage() {
  cat <<USAGE
Usage: ./install.sh [--yes] [--no-setup] [--bin DIR]

  --yes       ask nothing
  --no-setup  leave out \`omabox setup\`, which gives your agents the skill
  --bin DIR   where to link omabox; by default ~/.local/bin, or /usr/local/bin for root

omabox and its private Hyprland go in $data.
USAGE
}

while (($#)); do
  case $1 in
    -y | --yes) assume_yes=1 ;;
    --no-setup) no_setup=1 ;;
    --bin) bin=${2:?--bin needs a folder} && shift ;;
    -h | --help) usage && exit ;;
    *) echo "install.sh: unknown option $1" >&2 && usage >&2 && exit 2 ;;
  esac
  shift
done

DEBIAN_PACKAGES=(
  bubblewrap dbus-daemon dbus-bin gnome-keyring waybar mako-notifier foot libnotify-bin
  libglib2.0-bin dconf-gsettings-backend gsettings-desktop-schemas adwaita-icon-theme
  fontconfig fonts-jetbrains-mono fonts-noto-color-emoji fonts-droid-fallback libxkbcommon0 xkb-data
  x11-xkb-utils libudev1 at-spi2-core chromium ffmpeg
  gcc libc6-dev python3 python3-venv mmdebstrap debian-archive-keyring ca-certificates
)
ARCH_PACKAGES=(
  bubblewrap hyprland xorg-xwayland mesa dbus gnome-keyring foot libnotify dconf gsettings-desktop-schemas
  adwaita-icon-theme fontconfig ttf-jetbrains-mono-nerd noto-fonts-emoji noto-fonts-cjk libxkbcommon gcc python
  at-spi2-core chromium ffmpeg
)
# Omarchy 4's shell takes their place, and an installed mako could start on its desktop.
[[ -e /usr/share/omarchy/shell/shell.qml ]] || ARCH_PACKAGES+=(waybar mako)
PRIVATE_SUITE=forky
PRIVATE_PACKAGES=hyprland,libegl-mesa0,xwayland

install_omabox() {
  local python
  for python in /usr/bin/python3 python3 ""; do
    [[ $python ]] || fail "omabox needs Python 3.11 or later; install it, and run this again"
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
  done
  # An environment made by a Python that has since been upgraded no longer works.
  "$data/venv/bin/python" -m pip --version &>/dev/null || "$python" -m venv --clear "$data/venv"
  "$data/venv/bin/python" -m pip install --quiet --disable-pip-version-check "$here"
}

link_omabox() {
  if [[ ! ${bin:-} ]]; then
    if ((EUID == 0)); then bin=/usr/local/bin; else bin=$HOME/.local/bin; fi
    # A new ~/.local/bin is not on the PATH until the next login.
    if ((EUID != 0)) && [[ :$PATH: != *":$bin:"* && ${used_sudo:-} && ! -e /usr/local/bin/omabox ]]; then
      as_root "$bin is not on your PATH, so omabox is linked in /usr/local/bin too" \
        ln -sfn "$data/venv/bin/omabox" /usr/local/bin/omabox
    fi
  fi
  mkdir -p "$bin"
  ln -sfn "$data/venv/bin/omabox" "$bin/omabox"
}

has_hyprland() {
  "$data/venv/bin/python" -I -c 'from omabox.runtimes.hyprland import find_hyprland as find; print(find().program)' 2>/dev/null
}

install_hyprland() {
  local found wanted="$PRIVATE_SUITE $PRIVATE_PACKAGES"
  if found=$(has_hyprland) && [[ $found != "$data"/* || $(<"$data/hyprland/.packages") == "$wanted" ]] 2>/dev/null; then
    echo "Using $found"
    return
  fi
  command -v mmdebstrap >/dev/null || fail "there is no Hyprland 0.55 or later; upgrade it, and run this again"
  echo "Unpacking Debian's Hyprland into $data/hyprland (about 450 MB). Only boxes run it."
  unpack_debian "$PRIVATE_SUITE" "$PRIVATE_PACKAGES" "$data/hyprland"
  has_hyprland >/dev/null || fail "the unpacked Hyprland does not run; see \`omabox doctor\`"
}

try_a_box() (
  omabox=$data/venv/bin/omabox
  cd /
  OMABOX=$("$omabox" up "install-$$" --new --size 1280x720 --idle 2m) || exit
  export OMABOX
  trap '"$omabox" down' EXIT
  "$omabox" batch - >/dev/null <<'BATCH' || exit
run -d -- foot
wait window foot --timeout 60s
keys -t 'echo "Hello from $(uname -n)"; touch ~/typed' Return
wait cmd --timeout 30s -- test -e /home/box/typed
wait still --timeout 30s
BATCH
  "$omabox" shot
)

step "1/5 System packages"
install_packages "${DEBIAN_PACKAGES[*]}" "${ARCH_PACKAGES[*]}"
step "2/5 omabox, in $data/venv"
install_omabox
link_omabox
step "3/5 Hyprland"
install_hyprland
step "4/5 The skill for your agents"
if [[ ${no_setup:-} ]]; then
  echo "Left out."
elif [[ ${assume_yes:-} ]]; then
  # With no terminal it only tells of the bar's widget: --yes is no leave to change a bar.
  "$data/venv/bin/omabox" setup </dev/null
else
  "$data/venv/bin/omabox" setup
fi
step "5/5 Typing into a terminal in a box"
if ! shot=$(try_a_box); then
  "$data/venv/bin/omabox" doctor || true
  fail "omabox is installed, but a box did not work; fix what is marked above, and run this again"
fi
command -v omabox >/dev/null || echo "Put omabox on your PATH with: export PATH=\"$bin:\$PATH\""
echo "omabox works. Its first screenshot:"
echo "$shot"
