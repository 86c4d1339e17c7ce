"""The live page of a box, and the server behind one link to it."""
