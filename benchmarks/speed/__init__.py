"""How fast each command is, beside its peer or floor."""
