# shellcheck shell=bash
# Getting packages, for the installer and the tests. Set assume_yes to ask nothing.

step() { printf '\n==> %s\n' "$1"; }

fail() {
  echo "${0##*/}: $1" >&2
  exit 1
}

# as_root REASON COMMAND...
as_root() {
  echo "$1."
  shift
  if ((EUID == 0)); then
    "$@"
    return
  fi
  command -v sudo >/dev/null || fail "there is no sudo; run this as root, then start again: $*"
  echo "This will run: sudo $*"
  if [[ ! ${assume_yes:-} && ! ${used_sudo:-} ]]; then
    [[ -t 0 ]] || fail "there is no terminal to ask on; pass --yes"
    read -r -p "Go ahead? [Y/n] " answer
    [[ $answer =~ ^([Yy].*)?$ ]] || fail "nothing was installed"
  fi
  used_sudo=1
  sudo "$@"
}

# install_packages "DEBIAN NAMES" "ARCH NAMES": uses root only if something is missing.
install_packages() {
  local debian arch package installed missing=()
  read -ra debian <<<"$1"
  read -ra arch <<<"$2"
  if command -v pacman >/dev/null && [[ -e /etc/arch-release ]]; then
    mapfile -t missing < <(pacman -T "${arch[@]}")
    ((${#missing[@]} == 0)) || as_root "Packages are missing" pacman -S --needed --noconfirm "${missing[@]}"
  elif command -v apt-get >/dev/null; then
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${debian[@]}" 2>/dev/null) || true
    for package in "${debian[@]}"; do
      [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
    done
    if ((${#missing[@]})); then
      as_root "These packages are missing: ${missing[*]}" apt-get update -q || echo "Going on with the lists at hand."
      as_root "Installing them" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qy --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
    fi
  else
    echo "There is neither apt nor pacman. Install the like of these yourself: ${arch[*]}"
  fi
}

# mmdebstrap reads none of the machine's apt settings, which a proxy or a mirror may need.
# They go in a file, since a proxy's address may hold a password.
apt_settings() {
  apt-config dump --no-empty Acquire | grep -Ev '^Acquire::(IndexTargets|Changelogs|CompressionTypes|cdrom)'
}

# unpack_debian SUITE PACKAGES FOLDER: unpacks packages and their dependencies, without root.
unpack_debian() {
  local draft=$3.new
  rm -rf "$draft"
  mkdir -p "$draft"
  apt_settings >"$draft/apt.conf"
  mmdebstrap --mode=chrootless --variant=extract --include="$2" --aptopt="$draft/apt.conf" "$1" "$draft/tree" </dev/null
  rm -f "$draft/tree/etc/apt/apt.conf.d/99mmdebstrap"
  echo "$1 $2" >"$draft/tree/.packages"
  [[ ! -e $3 ]] || mv "$3" "$draft/old"
  mv "$draft/tree" "$3"
  rm -rf "$draft"
}
