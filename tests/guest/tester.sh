# shellcheck shell=bash disable=SC2034
# What each guest's steps begin with: the ordinary user who runs the tests, and that user's copy of the project.
set -eu

# as_tester [VARIABLE=VALUE...] COMMAND...
as_tester() {
  setpriv --reuid tester --regid tester --init-groups env -i PATH="$PATH" LANG=C.UTF-8 HOME=/home/tester \
    PIP_NO_INDEX=1 PIP_FIND_LINKS=/share/wheels "$@"
}

mapfile -d '' arguments </share/arguments
PYTEST=(-m pytest -v --color=no --tb=short "${arguments[@]}")
rm -rf /home/tester/project
as_tester cp -r /share/project /home/tester/project
cd /home/tester/project
