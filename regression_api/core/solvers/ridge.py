"""Ridge's coefficients: b = V·diag(s/(s² + λ))·U′y (Hoerl and Kennard, 1970)."""

from core_kit.errors import InputError
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.numerics import Floats
from regression_api.core.solvers.path import SpectralMethod


class RidgeMethod(SpectralMethod):
    """The grid holds textbook penalties, largest first."""

    def filter(self, values: Floats, design: Design) -> Floats:
        if self.grid[-1] == 0 and values.shape[-2] < design.p:
            cause = f"At penalty 0 a training set has no single fit: its rank is {values.shape[-2]} of {design.p}."
            raise InputError(f"{cause} Use penalties above 0.", "cv")
        return 1 / (values + self.grid / design.unit / design.unit / values)
