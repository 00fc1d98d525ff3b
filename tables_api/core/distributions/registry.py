"""Every distribution and every table, in the order of the menus.

To add one, write a module that declares a `Family`, a `Page` or both, and name it in `_GROUPS`.
"""

from typing import Any, Literal

from statbook_kit.names import choose_name
from tables_api.core.distributions import (
    binomial,
    chi2,
    cochran,
    control_chart,
    correlation,
    dickey_fuller,
    dixon,
    dunnett,
    durbin_watson,
    f,
    grubbs,
    kolmogorov_smirnov,
    large_sample,
    mandel_h,
    mandel_k,
    mann_whitney,
    normal,
    poisson,
    qlr,
    sample_size,
    student_t,
    studentized_range,
    tolerance,
    wilcoxon,
)
from tables_api.core.distributions.family import Family
from tables_api.core.page import Page

_GROUPS = {
    "The books' own": (normal, student_t, chi2, f, large_sample),
    "Planning": (sample_size,),
    "Comparisons": (studentized_range, dunnett, correlation),
    "Time series": (durbin_watson, qlr, dickey_fuller),
    "Ranks and counts": (mann_whitney, wilcoxon, kolmogorov_smirnov, binomial, poisson),
    "Laboratory and quality": (grubbs, dixon, cochran, mandel_h, mandel_k, tolerance, control_chart),
}
_DECLARED = [
    (declared, group)
    for group, modules in _GROUPS.items()
    for module in modules
    for declared in vars(module).values()
    if isinstance(declared, Family | Page)
]

FAMILIES: dict[str, Family] = {each.name: each for each, _ in _DECLARED if isinstance(each, Family)}
PAGES: dict[str, Page] = {each.name: each for each, _ in _DECLARED if isinstance(each, Page)}
GROUP_OF: dict[str, str] = {each.name: group for each, group in _DECLARED}
Distribution: Any = Literal[tuple(FAMILIES)]
TableName: Any = Literal[tuple(PAGES)]

_FAMILY_ALIASES = {alias: family.name for family in FAMILIES.values() for alias in family.aliases}
_PAGE_ALIASES = _FAMILY_ALIASES | {alias: page.name for page in PAGES.values() for alias in page.aliases}


def family_named(name: object) -> Family:
    """Find a distribution by its name, in any letter case."""
    if isinstance(name, str) and name in FAMILIES:
        return FAMILIES[name]
    return FAMILIES[choose_name(name, FAMILIES, _FAMILY_ALIASES, "distribution")]


def page_named(name: object) -> Page:
    """Find a table by its name, in any letter case."""
    return PAGES[choose_name(name, PAGES, _PAGE_ALIASES, "name")]
