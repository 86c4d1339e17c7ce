"""The box side: the server, which starts the session and carries out actions."""
