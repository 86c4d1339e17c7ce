"""The vocabulary that every front end, the keeper and the server share, and the link that carries it."""
