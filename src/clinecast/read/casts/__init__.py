"""From loose samples to casts, and from casts to a Record or a Track."""
