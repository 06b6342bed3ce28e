"""Charts as HTML and SVG, which the browser lays out for any width, with no script.

Matplotlib takes longer to load and to draw a report than most commands take to run.
"""
