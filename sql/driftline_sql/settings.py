"""The [store] section of the config file."""

from pydantic import BaseModel, ConfigDict, Field, SecretStr


class StoreSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: str = Field("", description="A ClickHouse server's HTTP address. Empty keeps the store embedded.")
    user: str = Field("default", description="The server's user.")
    password: SecretStr = Field(SecretStr(""), description="That user's password.")
    database: str = Field("driftline", pattern=r"^[A-Za-z_]\w*$", description="The database's name.")
