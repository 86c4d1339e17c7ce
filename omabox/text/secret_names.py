"""Telling by its name that a variable holds a secret. The trace and the command sandbox share this rule."""

import re

SECRET_WORD = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH", re.IGNORECASE)
# git fails, or commits under another name, without these.
GIT_VARIABLE = re.compile(r"GIT_(AUTHOR_(NAME|EMAIL|DATE)|CONFIG_KEY_\d+)")


def is_secret_name(name: str) -> bool:
    return bool(SECRET_WORD.search(name)) and not GIT_VARIABLE.fullmatch(name)
