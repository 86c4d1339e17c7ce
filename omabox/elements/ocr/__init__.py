"""Reading text from a picture.

Tesseract's own layout analysis is made for scanned pages: it skips lone digits and runs neighbouring buttons together.
So `glyphs` and `lines` find each phrase, and `tesseract` is only asked to read one clean line at a time.
"""
