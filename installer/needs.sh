# shellcheck shell=bash disable=SC2034
# What a box needs.

DEBIAN_PACKAGES=(
  bubblewrap dbus-daemon dbus-bin gnome-keyring waybar mako-notifier foot libnotify-bin
  libglib2.0-bin dconf-gsettings-backend gsettings-desktop-schemas adwaita-icon-theme
  fontconfig fonts-jetbrains-mono fonts-noto-color-emoji fonts-droid-fallback fonts-dejavu-core libxkbcommon0 xkb-data
  x11-xkb-utils libudev1 at-spi2-core ffmpeg tesseract-ocr
  gcc libc6-dev mmdebstrap debian-archive-keyring ca-certificates
)
ARCH_PACKAGES=(
  bubblewrap hyprland xorg-xwayland mesa dbus gnome-keyring foot libnotify dconf gsettings-desktop-schemas
  adwaita-icon-theme fontconfig ttf-jetbrains-mono-nerd noto-fonts-emoji noto-fonts-cjk ttf-dejavu libxkbcommon gcc
  at-spi2-core ffmpeg tesseract tesseract-data-eng
)
# Omarchy 4's shell takes their place, and an installed mako could start on its desktop.
[[ -e /usr/share/omarchy/shell/shell.qml ]] || ARCH_PACKAGES+=(waybar mako)
# To compile the Python libraries that have no wheel for this Python or this processor.
DEBIAN_BUILD_PACKAGES=(gcc libc6-dev python3-dev libffi-dev libwayland-dev libwayland-bin wayland-protocols pkg-config)
ARCH_BUILD_PACKAGES=(gcc libffi wayland wayland-protocols pkgconf)
# For any other distribution: a program that shows the thing to be installed, and the thing in plain words.
REQUIRED_PROGRAMS=(
  "bwrap: bubblewrap 0.8 or later"
  "dbus-daemon: the D-Bus daemon (not dbus-broker)"
  "gnome-keyring-daemon: GNOME Keyring"
  "waybar: Waybar"
  "mako: mako, the notification daemon"
  "foot: the foot terminal"
  "gcc: gcc, with the C library's headers"
  "fc-list: fontconfig, with the fonts JetBrains Mono and Noto Color Emoji"
)
OPTIONAL_PROGRAMS=(
  "notify-send: libnotify's tools, for notifications"
  "gsettings: GLib's tools, with dconf and the desktop schemas, for themes"
  "ffmpeg: FFmpeg, for videos"
  "tesseract: Tesseract, with its English data, for OCR"
)
PRIVATE_SUITE=forky
PRIVATE_PACKAGES=hyprland,libegl-mesa0,xwayland
