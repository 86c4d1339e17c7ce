"""The process that tells a person of one request, on the desktop and by their own command, until it is answered."""
