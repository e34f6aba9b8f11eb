"""The [proxy] section of the config file."""

from pydantic import BaseModel, ConfigDict, Field


class ProxySettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    host: str = Field("127.0.0.1", description="The address that the proxy listens on.")
    port: int = Field(8787, ge=0, le=65535, description="The proxy's port.")
