"""The reports of forecasts and hindcasts, and their printed scores."""
