"""The options of `up`: their declaration, the settings, and what each runtime supports."""
