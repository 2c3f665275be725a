"""The certificates of each linear law. Each maps `(A, B, C)` to the coefficient of `I(A;B|C)`."""

IDENTITY = [{}]
"""Both sides expand to the same joint entropies."""
INFORMATION = {("X", "Y", ""): 1}
X_GIVEN_Y, Y_GIVEN_X = {("X", "X", "Y"): 1}, {("Y", "Y", "X"): 1}

CERTIFICATES = {
    "chain-rule": IDENTITY,
    "chain-rule-of-three": IDENTITY,
    "chain-rule-of-information": IDENTITY,
    "symmetry": IDENTITY,
    "information-from-entropies": IDENTITY,
    "gain-is-information": IDENTITY,
    "information-bounds": [INFORMATION, X_GIVEN_Y, Y_GIVEN_X],
    "conditioning": [INFORMATION],
    "subadditivity": [INFORMATION],
    "entropy-is-concave": [INFORMATION],
    "gain-bounds": [INFORMATION, X_GIVEN_Y],
    "refinement": [{("Z", "Y", "X"): 1}],
    "data-processing": [{("X", "Y", "Z"): 1, ("X", "Z", "Y"): -1}],
    "relabelling": [
        {("X", "X", "Z"): 1, ("Z", "Z", "X"): -1},
        {("Z", "Z", "X"): 1, ("X", "X", "Z"): -1},
        {("X", "Y", "Z"): 1, ("Z", "Z", "XY"): 1, ("Z", "Z", "X"): -1},
        {("Z", "Y", "X"): 1, ("X", "X", "YZ"): 1, ("X", "X", "Z"): -1},
    ],
}
