"""Each method's formula, from a centred, scaled training set to coefficients, and which route serves which problem.

One trade runs through them all. Cross-products (X′X, or XX′ for wide data) are several times quicker to work with than
the rows, but they lose digits as their condition number, and the rows only as its square root. So each solver starts
from cross-products, judges the answer, and goes back to the rows for whatever it can't trust.

**The model that is returned** comes from one `Design`.

    ridge, PCR   The spectrum of X (`algebra.spectrum`). It is from cross-products while their condition number is
                 under 1e6. Past that, a large table's few smallest components are measured again from the rows. If
                 they are many, or the features are dependent, it is from a QR decomposition and an SVD.
    OLS          The same spectrum, refined against the data as they were sent, with exact sums (`least_squares`).
                 Ridge at penalty 0, and PCR and PLS with every component, are OLS.
    PLS          One kernel algorithm (`pls_kernel`). It multiplies by X′X if forming that pays, else by the rows, and
                 along the spectrum's axes if a component is too small even for those.
    lasso        One homotopy (`homotopy`), on swept cross-products or else on a QR decomposition of the active
                 columns. The rows must confirm the optimality conditions.

**Cross-validation** (`tuning.cross_validation`) gives each fold the first of these routes that keeps its digits.

    1. Closed form, for leave-one-out of OLS or of unstandardised ridge: one decomposition serves every row.
    2. A `Stack` of the folds. Their cross-products are the whole design's less the
       left-out rows', and `Method.forecast` solves them together. Ridge decomposes each once for all its penalties.
       Ridge and PCR refine doubtful answers through the rows, which keeps collinear data on this route.
    3. The fold's own `Design`: for listed or very many forward folds, for weights, and where the subtraction
       cancelled, as it does for an outlier or a level's only row. `Method.forecast` is tried on it as a stack of one.
    4. `Method.path` on that design, which is the returned model's route and takes any conditioning or rank.

`tuning.workload` sizes the stacks. A special route is kept only if it saves a quarter of the time on some data.
tests/regression_api/test_guards.py has the data on which each threshold prevents a wrong answer.
"""
