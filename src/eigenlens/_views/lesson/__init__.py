"""The derivation of PCA, worked through on the user's own numbers."""
