import re

_INPUT_FAULT = re.compile(
    r"CANNOT_PARSE_|CANNOT_READ_ARRAY|INCORRECT_DATA|TOO_LARGE_STRING_SIZE|DECIMAL_OVERFLOW"
)


class StoreError(Exception):
    """The store cannot be opened, or refused a statement."""

    @property
    def blames_input(self) -> bool:
        """The rows are at fault, so trying the same ones again will not help."""
        return _INPUT_FAULT.search(str(self)) is not None


class StoreUnreachable(StoreError):
    """The server gave no answer."""
