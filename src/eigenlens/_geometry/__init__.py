"""The identities that tie feature space to data space, and covariance read as attention."""
