"""The stable names of the kinds of error. docs/errors.md says what each one means."""

from typing import Literal

ErrorCode = Literal[
    # The request
    "invalid_request",
    "not_applicable",
    "unknown_name",
    "size_mismatch",
    "unreadable_body",
    "not_found",
    "method_not_allowed",
    "unsupported_media_type",
    # Limits and faults
    "too_large",
    "too_slow",
    "busy",
    "internal_error",
    # Files
    "unreadable_file",
    "wrong_encoding",
    "uncalculated_formulas",
    "which_sheet",
    "empty_table",
    "uneven_rows",
    "doubtful_header",
    "second_table",
    # Rows, columns and cells
    "doubtful_rows",
    "doubtful_column",
    "doubtful_value",
    "doubtful_decimal",
    "doubtful_dates",
    "similar_levels",
    "unknown_column",
    "which_column",
    "repeated_name",
    "unusable_column",
    "not_a_number",
    "not_a_date",
    "missing_value",
    "unseen_category",
    # Fits
    "no_features",
    "too_few_rows",
    "constant_response",
    "dependent_features",
    "too_many_components",
    "impossible_folds",
    "transform_failed",
    "no_solution",
    "needs_rows",
    "invalid_moments",
    "invalid_model",
    # Numbers
    "beyond_double",
    "outside_known_range",
    "impossible_statistic",
    "no_such_value",
]
