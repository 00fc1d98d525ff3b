"""Each method's formula: from a centred, scaled training set and a grid to coefficients."""
