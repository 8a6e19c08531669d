"""How good the forecasts were, and what leaks did to that."""
