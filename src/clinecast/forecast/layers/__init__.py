"""An optional step after the forecast: the layers that its members hold."""
