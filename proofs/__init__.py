"""Machine-checked arguments for the laws. `proofs.scopes` says what each one establishes."""
