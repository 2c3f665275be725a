"""Naming the one convention or mistake that explains all of a program's answers.

Floats are good enough here: a diagnosis explains a verdict, and never changes one.
"""
