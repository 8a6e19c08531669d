"""The whole job on three invented companies. No company, site or figure here is real."""
