"""Shorthands for fits over HTTP."""

import numpy as np

TUNED = ["ridge", "lasso", "pcr", "pls"]
PENALTIES = [300, 20, 1, 0.05]


def fixed(method, penalty=2.0, components=2):
    return (
        {} if method == "ols" else {"penalty": penalty} if method in ("ridge", "lasso") else {"components": components}
    )


def grid(method, most=3):
    return {"penalties": PENALTIES} if method in ("ridge", "lasso") else {"max_components": most}


def estimates(result, target=0):
    equation = result["model"]["equations"][target]
    return np.array([equation["intercept"], *equation["coefficients"]])


def by_target(entries, field):
    return np.array([entry[field] for entry in entries]).T


def codes(result):
    return [warning["code"] for warning in result["warnings"]]
