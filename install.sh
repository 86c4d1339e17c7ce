#!/usr/bin/env bash
# Installs omabox and what it needs, then tries it. Safe to run again, which also upgrades.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}/omabox
# shellcheck source=installer/packages.sh
source "$here/installer/packages.sh"
# shellcheck source=installer/needs.sh
source "$here/installer/needs.sh"
# shellcheck source=installer/namespaces.sh
source "$here/installer/namespaces.sh"

usage() {
  cat <<USAGE
Usage: ./install.sh [--yes] [--no-setup] [--bin DIR] [--hyprland SUITE]

  --yes             ask nothing
  --no-setup        give your agents no skill, and offer nothing
  --bin DIR         where to link omabox; by default ~/.local/bin, or /usr/local/bin for root
  --hyprland SUITE  replace the private Hyprland with the newest of Debian's forky, sid or trixie-backports

omabox and its private Hyprland go in $data.
USAGE
}

while (($#)); do
  case $1 in
    -y | --yes) assume_yes=1 ;;
    --no-setup) no_setup=1 ;;
    --bin) bin=${2:?--bin needs a folder} && shift ;;
    --hyprland) suite=${2:?--hyprland needs a Debian suite} && shift ;;
    -h | --help) usage && exit ;;
    *) echo "install.sh: unknown option $1" >&2 && usage >&2 && exit 2 ;;
  esac
  shift
done

# Boxes started by omabox 0.1 read the installed package, which pip would delete. Their keepers are made to load what
# they need first. Their servers have it mounted, and a mount follows a rename.
keep_old_code_for_running_boxes() {
  local package kept
  for package in "$data"/venv/lib/python3*/site-packages/omabox; do
    # An editable installation has only data files here.
    [[ -e $package/__init__.py && ! -e $package/box/keeper/code_snapshot.py ]] || continue
    "$data/venv/bin/python" -I "$here/installer/prepare_old_boxes.py" ||
      echo "Boxes that are running now may refuse some commands until you start them again."
    kept=$(retire "$package" "$data")
    cp -a "$kept" "$package"
  done
}

install_omabox() {
  local python pip=("$data/venv/bin/python" -m pip install --quiet --disable-pip-version-check)
  for python in /usr/bin/python3 python3 ""; do
    [[ $python ]] || fail "omabox needs Python 3.11 or later; install it, and run this again"
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
  done
  # An environment made by a Python that has since been upgraded no longer works.
  "$data/venv/bin/python" -m pip --version &>/dev/null || "$python" -m venv --clear "$data/venv"
  keep_old_code_for_running_boxes
  "${pip[@]}" --only-binary :all: "$here" 2>/dev/null && return
  echo "Not every library could be had ready-made for this Python, so pip will compile those."
  install_packages "${DEBIAN_BUILD_PACKAGES[*]}" "${ARCH_BUILD_PACKAGES[*]}"
  "${pip[@]}" --prefer-binary "$here" ||
    fail "pip failed; it needs the network, gcc, pkg-config, and the headers of Python, libffi and Wayland"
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

# An earlier installation may be set to a runtime that needs none.
runtime=$("$data/venv/bin/omabox" config runtime 2>/dev/null) || runtime=bubblewrap
[[ $runtime != bubblewrap ]] || require_namespaces
earlier=$("$data/venv/bin/omabox" --version 2>/dev/null) || earlier=
step "1/4 omabox, in $data/venv"
install_packages "python3 python3-venv ca-certificates" python
install_omabox
link_omabox
step "2/4 System packages and Hyprland"
# One answer covers each use of sudo.
agreed=${assume_yes:-${used_sudo:-}}
"$data/venv/bin/omabox" setup --system ${agreed:+--yes} ${suite:+--hyprland "$suite"}
step "3/4 The skill for your agents"
if [[ ${no_setup:-} ]]; then
  echo "Left out."
elif [[ ${assume_yes:-} ]]; then
  # With no terminal it only tells of its offers: --yes is no leave to change a bar or an agent's settings.
  "$data/venv/bin/omabox" setup </dev/null
else
  "$data/venv/bin/omabox" setup
fi
step "4/4 Typing into a terminal in a box"
if ! shot=$(try_a_box); then
  "$data/venv/bin/omabox" doctor || true
  fail "omabox is installed, but a box did not work; fix what is marked above, and run this again"
fi
command -v omabox >/dev/null || echo "Put omabox on your PATH with: export PATH=\"$bin:\$PATH\""
if [[ $earlier && $earlier != "$("$data/venv/bin/omabox" --version)" ]]; then
  echo "This replaced $earlier. Restart \`omabox serve\`, and agents that use omabox's MCP server: they still run that."
fi
echo "omabox works. Its first screenshot:"
echo "$shot"
