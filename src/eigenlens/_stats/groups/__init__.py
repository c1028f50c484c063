"""How known groups of rows differ on the components."""
