"""How sure the eigenvalues and loadings are."""
