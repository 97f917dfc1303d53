"""A company's accounting settings."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
lazy import holidays

from ..errors import InputError, reason_for
from .money import from_major

Language = Literal["en", "ja"]
_CURRENCY, _COUNTRY = "^[A-Z]{3}$", "^[A-Z]{2}$"
_CODES = {
    _CURRENCY: "a currency is three capital letters, such as JPY",
    _COUNTRY: "a country is two capital letters, such as JP",
}
Currency = Annotated[str, Field(pattern=_CURRENCY)]
Major = Annotated[Decimal, Field(ge=0, le=10**13, decimal_places=4)]

_as_amount = lru_cache(from_major)  # a review asks for the fee ceiling once for each part payment


class Checked(BaseModel):
    """Values that people type, refused in words that name the field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0]) if first["loc"] else type(self).__name__
            if first["type"] == "extra_forbidden":
                known = ", ".join(type(self).model_fields)
                raise InputError(f"There is no {name!r}. The names are: {known}.") from None
            reason = _CODES.get(first.get("ctx", {}).get("pattern", "")) or reason_for(first)
            raise InputError(f"{name} cannot be {changes.get(name)!r}: {reason}.") from None


class Policy(Checked):
    name: str = Field(default="", max_length=200, description="the company's name, on reports and reminders")
    language: Language | None = Field(default=None, description="en or ja, where a request does not show it")
    time_zone: str = Field(default="UTC", description="whose date is today; first taken from the machine")
    currency: Currency | None = Field(default=None, description="of files that do not say")
    bucket_edges: tuple[int, ...] = Field(
        default=(30, 60, 90), description="each bucket's last day, or month"
    )
    bucket_unit: Literal["days", "months"] = Field(default="days", description="days, or calendar months")
    grace_days: int = Field(default=0, ge=0, le=365, description="days late before an invoice is overdue")
    holiday_shift: Literal["none", "forward", "back"] = Field(
        default="none", description="move a due date off bank holidays: none, forward or back"
    )
    holiday_country: str = Field(default="JP", pattern=_COUNTRY, description="whose bank holidays")
    fiscal_year_start: int = Field(default=4, ge=1, le=12, description="first month of the fiscal year")
    fee_ceilings: dict[Currency, Major] = Field(
        default={"JPY": Decimal(1100)}, description="largest transfer fee, as JPY:1100,USD:25"
    )
    own_names: tuple[str, ...] = Field(default=(), description="payer names of the company's own accounts")
    reminder_gap_days: int = Field(
        default=7, ge=0, le=365, description="days before a customer is reminded again"
    )

    def fee_ceiling(self, currency: str) -> int:
        return _as_amount(self.fee_ceilings.get(currency, 0))

    @field_validator("bucket_edges", "own_names", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return [part.strip() for part in value.split(",") if part] if isinstance(value, str) else value

    @field_validator("fee_ceilings", mode="before")
    @classmethod
    def _pairs(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        pairs = (pair.strip().upper().partition(":") for pair in value.split(",") if pair)
        return {currency: amount for currency, _, amount in pairs}

    @field_validator("currency", "holiday_country", mode="before")
    @classmethod
    def _upper(cls, value: object) -> object:
        return value.upper() if isinstance(value, str) else value

    @field_validator("bucket_edges")
    @classmethod
    def _rising(cls, edges: tuple[int, ...]) -> tuple[int, ...]:
        if not 1 <= len(edges) <= 12 or edges[0] < 1 or list(edges) != sorted(set(edges)):
            raise ValueError("give 1 to 12 rising numbers above zero, such as 30,60,90")
        return edges

    @field_validator("holiday_country")
    @classmethod
    def _has_holidays(cls, country: str) -> str:
        if country != "JP" and country not in holidays.list_supported_countries():
            raise ValueError("no holidays are known for it")
        return country

    @field_validator("time_zone")
    @classmethod
    def _zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except KeyError, ValueError, OSError:
            raise ValueError("give an IANA name, such as Asia/Tokyo") from None
        return name
