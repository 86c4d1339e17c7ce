"""Writes the files that follow from the declarations. Run `python -m tools.generate` after changing one."""

NOTICE = "`python -m tools.generate` writes this file from the declarations."
