"""How good the forecasts are, and the protocol that scores them."""
