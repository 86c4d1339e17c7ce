"""MiniWoB++, played by scripted solvers through omabox and scored by its own pages. See docs/miniwob.md."""
