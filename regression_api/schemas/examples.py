"""Data for the examples in the OpenAPI document."""

from typing import Any

from pydantic import ConfigDict

X, Y = [[1, 2], [2, 1], [3, 5], [4, 3], [5, 8], [6, 5]], [1.2, 1.9, 4.1, 3.8, 7.2, 6.1]
CSV = "price,region,sales\n10,north,31\n12,south,24\n9,north,35\n14,south,20\n11,north,30\n13,south,23\n"


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})
