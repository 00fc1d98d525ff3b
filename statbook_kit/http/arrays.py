"""Field types whose JSON is an array of numbers and whose value is a numpy array."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetCoreSchemaHandler
from pydantic_core import PydanticCustomError, core_schema


@dataclass(frozen=True)
class Array:
    """An ndarray passes as it is. Anything else is validated as lists, so that an error points at its cell."""

    ndim: int = 1
    dtype: type[np.generic] = np.float64
    nullable: bool = False  # a value that is not finite goes out as null

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        cells: dict[type, core_schema.CoreSchema] = {
            np.float64: core_schema.float_schema(strict=True, allow_inf_nan=False),
            np.int64: core_schema.int_schema(strict=True),
            np.bool_: core_schema.bool_schema(strict=True),
        }
        schema = core_schema.nullable_schema(cells[self.dtype]) if self.nullable else cells[self.dtype]
        for _ in range(self.ndim):
            schema = core_schema.list_schema(schema, strict=True, fail_fast=True)
        return core_schema.no_info_wrap_validator_function(self._validate, schema)

    def _validate(self, value: Any, validate_lists: core_schema.ValidatorFunctionWrapHandler) -> NDArray[Any]:
        if isinstance(value, np.ndarray):
            if self.nullable or np.count_nonzero(np.isfinite(value)) == value.size:
                return value
            value = value.tolist()
        rows = validate_lists(value)
        if self.ndim == 2:
            _check_rectangular(rows)
        try:
            return np.array(rows, dtype=self.dtype, ndmin=self.ndim)
        except OverflowError:
            raise PydanticCustomError("int_size", "Integers must fit in 64 bits") from None


def _check_rectangular(rows: list[list[float]]) -> None:
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = "Row {row} has {length} values, but row 0 has {expected}. Give every row the same length"
            raise PydanticCustomError("ragged", message, {"row": index, "length": len(row), "expected": len(rows[0])})


Vector = Annotated[NDArray[np.float64], Array()]
Matrix = Annotated[NDArray[np.float64], Array(ndim=2)]
VectorWithNulls = Annotated[NDArray[np.float64], Array(nullable=True)]
Integers = Annotated[NDArray[np.int64], Array(dtype=np.int64)]
Booleans = Annotated[NDArray[np.bool_], Array(dtype=np.bool_)]
