"""Reading the files that people type, and showing untrusted text safely."""
