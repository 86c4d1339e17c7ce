"""How declarations are written on a command line. It needs no typer, so a box's keeper can use it too."""
