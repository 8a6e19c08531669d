"""Text to claims: who, which metric, which period, what value, and in which stance."""
