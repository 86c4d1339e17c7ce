name: omabox
description: Install omabox on an Ubuntu runner, and run GUI tests in headless Hyprland desktops.
inputs:
  run:
    description: The tests' command, as a bash script. Without one, omabox is only installed, for later steps.
    default: ""
  python:
    description: The project's Python, to install omabox and pytest into. Without one, pytest runs in omabox's own.
    default: ""
  failures-artifact:
    description: The name under which the screenshots, logs and traces of failed tests are uploaded.
    default: omabox-failures
runs:
  using: composite
  steps:
    - name: Allow user namespaces
      shell: bash
      run: |
        if [[ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]]; then
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        fi
    - name: Install omabox
      shell: bash
      env:
        PROJECT_PYTHON: ${{ inputs.python }}
      run: |
        programs=$RUNNER_TEMP/omabox-bin
        environment=${XDG_DATA_HOME:-$HOME/.local/share}/omabox/venv
        "$GITHUB_ACTION_PATH/install.sh" --yes --no-setup --bin "$programs"
        if [[ $PROJECT_PYTHON ]]; then
          "$PROJECT_PYTHON" -m pip install --quiet "$GITHUB_ACTION_PATH" pytest
        else
          "$environment/bin/python" -m pip install --quiet pytest
          ln -sfn "$environment/bin/pytest" "$programs/pytest"
        fi
        echo "$programs" >>"$GITHUB_PATH"
    - name: Run the tests
      if: inputs.run != ''
      shell: bash
      env:
        TESTS: ${{ inputs.run }}
      run: bash -eo pipefail -c "$TESTS"
    - name: Keep the evidence of failed tests
      if: failure() && inputs.run != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.failures-artifact }}
        path: omabox-failures
        if-no-files-found: ignore
