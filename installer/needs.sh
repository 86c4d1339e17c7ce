# shellcheck shell=bash disable=SC2034
# What a box needs.

DEBIAN_PACKAGES=(
  bubblewrap dbus-daemon dbus-bin gnome-keyring waybar mako-notifier foot libnotify-bin
  libglib2.0-bin dconf-gsettings-backend gsettings-desktop-schemas adwaita-icon-theme
  fontconfig fonts-jetbrains-mono fonts-noto-color-emoji fonts-droid-fallback fonts-dejavu-core libxkbcommon0 xkb-data
  x11-xkb-utils libudev1 at-spi2-core chromium ffmpeg
  gcc libc6-dev mmdebstrap debian-archive-keyring ca-certificates
)
ARCH_PACKAGES=(
  bubblewrap hyprland xorg-xwayland mesa dbus gnome-keyring foot libnotify dconf gsettings-desktop-schemas
  adwaita-icon-theme fontconfig ttf-jetbrains-mono-nerd noto-fonts-emoji noto-fonts-cjk libxkbcommon gcc
  at-spi2-core chromium ffmpeg
)
# Omarchy 4's shell takes their place, and an installed mako could start on its desktop.
[[ -e /usr/share/omarchy/shell/shell.qml ]] || ARCH_PACKAGES+=(waybar mako)
PRIVATE_SUITE=forky
PRIVATE_PACKAGES=hyprland,libegl-mesa0,xwayland
