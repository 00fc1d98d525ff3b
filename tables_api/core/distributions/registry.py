"""Every distribution and every table. A new family is a module that declares them, and two lines here."""

from typing import Any, Literal

from tables_api.core.distributions import (
    chi2,
    correlation,
    dickey_fuller,
    dunnett,
    durbin_watson,
    f,
    mann_whitney,
    normal,
    qlr,
    student_t,
    studentized_range,
    wilcoxon,
)
from tables_api.core.distributions.family import Family
from tables_api.core.page import Page

_IN_ORDER = (
    normal.FAMILY,
    student_t.FAMILY,
    chi2.FAMILY,
    f.FAMILY,
    studentized_range.FAMILY,
    dunnett.FAMILY,
    correlation.FAMILY,
    durbin_watson.LOWER_BOUND,
    durbin_watson.UPPER_BOUND,
    qlr.FAMILY,
    dickey_fuller.FAMILY,
    mann_whitney.FAMILY,
    wilcoxon.FAMILY,
)
_PAGES_IN_ORDER = (
    normal.PAGE,
    student_t.PAGE,
    chi2.PAGE,
    f.LARGE_SAMPLE_PAGE,
    f.PAGE,
    normal.LARGE_SAMPLE_PAGE,
    studentized_range.PAGE,
    dunnett.PAGE,
    correlation.PAGE,
    durbin_watson.PAGE,
    qlr.PAGE,
    dickey_fuller.PAGE,
    mann_whitney.PAGE,
    wilcoxon.PAGE,
)

FAMILIES: dict[str, Family] = {family.name: family for family in _IN_ORDER}
PAGES: dict[str, Page] = {page.name: page for page in _PAGES_IN_ORDER}
Distribution: Any = Literal[tuple(FAMILIES)]
TableName: Any = Literal[tuple(PAGES)]
