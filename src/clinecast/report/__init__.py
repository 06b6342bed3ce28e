"""HTML pages and printed summaries, made from finished results."""
