"""What KCCA, KSIR and KFDA share: centre two sets of features, whiten both, and take one SVD."""
