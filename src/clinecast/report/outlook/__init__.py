"""An outlook's bulletin, and what the terminal says of it."""
