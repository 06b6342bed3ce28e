"""The report of an acoustic network's plan."""
