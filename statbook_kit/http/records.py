"""The field type whose JSON is a list of objects, and whose value is `Records`."""

from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from statbook_kit.http.schemas import Items, Record
from statbook_kit.records import Records


class AsRecords:
    """`Records` pass as they are. Anything else is validated as a list, so that an error points at its item."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        return core_schema.no_info_wrap_validator_function(self._validate, handler.generate_schema(Items[Record]))

    def _validate(self, value: Any, validate_list: core_schema.ValidatorFunctionWrapHandler) -> Records:
        return value if isinstance(value, Records) else Records(validate_list(value))


RecordList = Annotated[Records, AsRecords()]
