"""The [api] section of the config file."""

from pydantic import Field, SecretStr

from driftline_evaluator.section import Section


class ApiSettings(Section):
    host: str = Field("127.0.0.1", description="The address that the API listens on.")
    port: int = Field(8788, ge=0, le=65535, description="The API's port.")
    url: str = Field("", description="A team's evaluator, for commands to use in place of the local store.")
    token: SecretStr = Field(SecretStr(""), description="The token that may read and write.")
