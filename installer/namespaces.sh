# shellcheck shell=bash
# Whether this user may make the namespaces of a box, and how to allow that. `omabox doctor` uses this too.

# Prints the commands that allow user namespaces on this machine.
namespace_cure() {
  local name refusing wanted setting
  while read -r name refusing wanted; do
    setting=/proc/sys/${name//./\/}
    if [[ -r $setting && $(<"$setting") == "$refusing" ]]; then
      echo "run: echo $name=$wanted | sudo tee /etc/sysctl.d/60-omabox.conf && sudo sysctl -w $name=$wanted"
      return
    fi
  done <<'SETTINGS'
kernel.apparmor_restrict_unprivileged_userns 1 0
kernel.unprivileged_userns_clone 0 1
user.max_user_namespaces 0 15000
SETTINGS
  echo "no kernel setting forbids them, so a container or a sandbox does; run outside it, or start it with --privileged"
}

require_namespaces() {
  local said trial=(unshare --user --map-root-user --pid --fork --mount-proc true)
  # AppArmor may allow bubblewrap what it refuses to other programs.
  if command -v bwrap >/dev/null; then trial=(bwrap --unshare-user --unshare-pid --ro-bind / / --proc /proc true); fi
  command -v "${trial[0]}" >/dev/null || return 0
  said=$("${trial[@]}" 2>&1) || fail "a box needs user namespaces, which you may not make here ($said); $(namespace_cure)"
}
