"""Checking a whole program: the protocol, the vectors, the search and the shrinking."""
