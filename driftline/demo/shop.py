"""The shop's texts and tools."""

import tomllib
from importlib.resources import files

from pydantic import BaseModel

from driftline_evaluator.model.messages import ToolSpec

Text = tuple[str, str]
"""English and Chinese."""
Choices = tuple[list[str], list[str]]

SEARCH = "search_knowledge_base"
HAND_OFF = "transfer_to_human"
_SHOP_SERVER = "mcp__shop__"


class Intent(BaseModel):
    name: str
    category: str
    share: float
    success: float
    questions: Choices
    wrong: Text
    tools: list[str] = [SEARCH]
    right: Text | None = None
    passage: Text | None = None
    revised: Text | None = None  # the passage after the knowledge base's update


class Shop(BaseModel):
    items: list[Text]
    openings: Choices
    thanks: Choices
    farewell: Text
    corrections: Choices
    apology: Text
    stuck: Text
    outage: Text
    wants_person: Choices
    handed_over: Text
    prompt: str
    prompt_addition: str
    skill: str
    intents: list[Intent]


def full_name(tool: str) -> str:
    """The order tools come from an MCP server."""
    return tool if tool in (SEARCH, HAND_OFF, "load_skill") else _SHOP_SERVER + tool


def _tool(name: str, description: str, parameter: str) -> ToolSpec:
    schema = {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]}
    return ToolSpec(full_name(name), description, schema)


SHOP = Shop.model_validate(tomllib.loads((files(__package__) / "shop.toml").read_text(encoding="utf-8")))
TOOLS = [
    _tool(SEARCH, "Search the help articles.", "query"),
    _tool("load_skill", "Load a Skill's instructions.", "name"),
    _tool("get_order", "Look up an order.", "order_id"),
    _tool("track_shipment", "Ask the carrier where a parcel is.", "order_id"),
    _tool("create_return", "Start a return and a refund.", "order_id"),
    _tool("cancel_order", "Cancel an order that has not shipped.", "order_id"),
    _tool(HAND_OFF, "Pass the customer to a colleague.", "reason"),
]
