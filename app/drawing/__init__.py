"""HTML and SVG pieces. They take plain text and escape it; `drawing.css` styles them.

Wrap them in an element with the class `baseline` or `alo` to colour them.
"""
