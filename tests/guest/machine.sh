# shellcheck shell=bash
# Building and booting the QEMU guest of tests/vm and tests/microsandbox. They source this, from the project's root.
# shellcheck source=installer/packages.sh
source installer/packages.sh
# shellcheck source=installer/needs.sh
source installer/needs.sh
((EUID == 0)) || fail "building the guest needs root; run this with sudo"

vm=/var/tmp/omabox-vm
tree=$vm/tree
# The guest mounts this as /share.
share=$vm/share
mkdir -p "$vm"
[[ -O $vm && ! -L $vm ]] || fail "$vm is someone else's; remove it"
exec {lock}>"$vm/lock"
flock --nonblock "$lock" || fail "another run is using the guest in $vm"

GUEST_PACKAGES=(
  "${DEBIAN_PACKAGES[@]}"
  chromium python3-venv linux-image-amd64 passwd systemd udev kmod iproute2 hyprland labwc xwayland libegl-mesa0
  libgl1-mesa-dri git procps grim gir1.2-gtklayershell-0.1 xterm x11-utils python3-pyqt6 qt6-wayland python3-gi
  gir1.2-gtk-3.0 libsecret-tools
)

# build_guest "PACKAGES FOR THIS MACHINE": makes the guest's disk, unless an earlier run has left one that still fits.
build_guest() {
  local keyring
  step "Packages"
  install_packages "qemu-system-x86 mmdebstrap e2fsprogs python3-pip $1" ""
  if [[ ! -e $tree/.packages || $(<"$tree/.packages") != "${GUEST_PACKAGES[*]}" ]]; then
    step "The guest's system"
    rm -rf --one-file-system "$tree"
    apt_settings >"$vm/apt.conf"
    mapfile -t keyring < <(debian_keyring)
    mmdebstrap --variant=apt --aptopt="$vm/apt.conf" --dpkgopt=force-unsafe-io "${keyring[@]}" \
      --include="${GUEST_PACKAGES[*]}" forky "$tree"
    chroot "$tree" /usr/sbin/useradd --create-home --groups render tester
    echo "${GUEST_PACKAGES[*]}" >"$tree/.packages"
  fi
  if [[ ! -e $vm/image ]] || ! cmp -s tests/guest/init "$tree/vm-init"; then
    step "The guest's disk"
    rm -f "$vm/image" "$vm/image.new"
    install tests/guest/init "$tree/vm-init"
    mke2fs -q -t ext4 -d "$tree" "$vm/image.new" 16G
    mv "$vm/image.new" "$vm/image"
  fi
}

# share_project "EXTRAS": gives the guest a copy of the project, with the wheels that it and those extras need.
share_project() {
  local version
  step "The project and its wheels, since the guest has no network"
  rm -rf "$share"
  mkdir -p "$share/project"
  cp -r omabox share tests installer docs install.sh pyproject.toml README.md CONTRIBUTING.md LICENSE "$share/project"
  /usr/bin/python3 - "$1" >"$share/requirements.txt" <<'PYTHON'
import sys, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
extras = [need for extra in sys.argv[1].split() for need in project["optional-dependencies"][extra]]
print(*project["dependencies"], *extras, "pytest", "pytest-timeout", sep="\n")
PYTHON
  version=$(chroot "$tree" /usr/bin/python3 -c 'import sys; print(*sys.version_info[:2], sep=".")')
  /usr/bin/python3 -m pip download --quiet --only-binary :all: --python-version "$version" --dest "$share/wheels" \
    --requirement "$share/requirements.txt" hatchling
}

# choose_steps NAME [PYTEST ARGUMENTS...]: has the guest run the script of that name in tests/guest.
choose_steps() {
  cp "tests/guest/$1" "$share/steps"
  printf '%s\0' "${@:2}" >"$share/arguments"
}

# boot_guest QEMU [OPTIONS...]: runs the guest until its steps end, and fails unless they passed.
boot_guest() {
  step "The guest"
  chmod -R a+rX "$share"
  "$@" -accel tcg,thread=multi -smp 2 -nic none -no-reboot \
    -kernel "$tree"/boot/vmlinuz-* -initrd "$tree"/boot/initrd.img-* \
    -append 'root=/dev/vda rw console=ttyS0 quiet panic=-1 init=/vm-init' \
    -drive "file=$vm/image,format=raw,if=virtio" -virtfs "local,path=$share,mount_tag=share,security_model=none" \
    -vga none -serial stdio -monitor none </dev/null
  [[ -e $share/passed ]] || fail "the tests did not pass in the guest"
}
