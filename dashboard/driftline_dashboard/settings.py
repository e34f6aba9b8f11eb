"""The [dashboard] section of the config file."""

from pydantic import BaseModel, ConfigDict, Field


class DashboardSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    host: str = Field("127.0.0.1", description="The address that the dashboard listens on.")
    port: int = Field(8501, ge=0, le=65535, description="The dashboard's port.")
