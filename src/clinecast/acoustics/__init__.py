"""Sound through forecast or observed water, and the files of the Bellhop ray tracer."""
