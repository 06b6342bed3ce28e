"""From a forecast to what users ask: quantities, their odds, and the proof of those."""
