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

# Prints arch, ubuntu, debian or other.
distribution() (
  # shellcheck source=/dev/null
  [[ ! -r /etc/os-release ]] || source /etc/os-release
  [[ ! -e /etc/arch-release ]] || ID=arch
  for family in arch ubuntu debian; do
    if [[ " ${ID:-} ${ID_LIKE:-} " == *" $family "* ]]; then
      echo "$family"
      return
    fi
  done
  echo other
)

# Arch supports no partial upgrade, so the package lists are refreshed only together with the whole system.
install_with_pacman() {
  local missing update="sudo pacman -Syu" is_omarchy=
  mapfile -t missing < <(pacman -T "$@")
  ((${#missing[@]})) || return 0
  # Omarchy refuses any update but its own.
  if command -v omarchy-update >/dev/null; then update="omarchy-update" is_omarchy=1; fi
  if [[ ! $is_omarchy && ! $(pacman -Slq 2>/dev/null) ]]; then
    as_root "Packages are missing, and pacman has no lists, so it upgrades the system too" \
      pacman -Syu --needed --noconfirm "${missing[@]}"
  elif ! as_root "Packages are missing" pacman -S --needed --noconfirm "${missing[@]}"; then
    fail "pacman could not install ${missing[*]}; its lists may be out of date, so run \`$update\`, then this again"
  fi
}

install_with_apt() {
  local package installed missing=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null) || true
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  as_root "These packages are missing: ${missing[*]}" apt-get update -q || echo "Going on with the lists at hand."
  as_root "Installing them" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# install_packages "DEBIAN NAMES" "ARCH NAMES": uses root only if something is missing.
# On another distribution it installs nothing.
install_packages() {
  local debian arch
  read -ra debian <<<"$1"
  read -ra arch <<<"$2"
  case $(distribution) in
    arch) install_with_pacman "${arch[@]}" ;;
    debian | ubuntu) install_with_apt "${debian[@]}" ;;
  esac
}

# mmdebstrap reads none of the machine's apt settings, which a proxy or a mirror may need.
# They go in a file, since a proxy's address may hold a password.
apt_settings() {
  apt-config dump --no-empty Acquire | grep -Ev '^Acquire::(IndexTargets|Changelogs|CompressionTypes|cdrom)'
}

# Prints mmdebstrap's option for Debian's keyring, which apt on Ubuntu does not trust unless it is named.
debian_keyring() {
  local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  [[ ! -e $keyring ]] || echo "--keyring=$keyring"
}

# unpack_debian SUITE PACKAGES FOLDER: unpacks packages and their dependencies, without root.
unpack_debian() {
  local draft=$3.draft release=${1%-backports} options
  rm -rf "$draft"
  mkdir -p "$draft"
  apt_settings >"$draft/apt.conf" || true
  mapfile -t options < <(debian_keyring)
  if [[ $release != "$1" ]]; then
    # The backports are on the same mirror as the release's updates, whose place they take.
    options+=("--setup-hook=sed -i 's/ $release-updates / $1 /' \"\$1\"/etc/apt/sources.list")
    echo "APT::Default-Release \"$1\";" >>"$draft/apt.conf"
  fi
  if ! mmdebstrap --mode=chrootless --variant=extract --include="$2" --aptopt="$draft/apt.conf" "${options[@]}" \
    "$release" "$draft/tree" </dev/null; then
    rm -rf "$draft"
    fail "could not get $2 from Debian $1; check the suite's name and the network"
  fi
  rm -f "$draft/tree/etc/apt/apt.conf.d/99mmdebstrap"
  echo "$1 $2" >"$draft/tree/.packages"
  [[ ! -e $3 ]] || mv "$3" "$draft/old"
  mv "$draft/tree" "$3"
  rm -rf "$draft"
}

# retire FOLDER DATA_FOLDER: moves aside a folder that running boxes may have mounted, and prints its new path.
retire() {
  local place
  mkdir -p "$2/retired"
  place=$(mktemp -d "$2/retired/XXXXXX")
  mv "$1" "$place"
  echo "$place/${1##*/}"
}
