"""Which of the host's files a box may see."""
