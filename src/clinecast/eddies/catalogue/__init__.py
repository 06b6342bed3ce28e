"""Which eddies a buoy crossed, found in hindsight from its whole drift."""
