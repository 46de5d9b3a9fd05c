"""What the model is asked to write, before code checks it."""

from typing import Any

from pydantic import AliasChoices, ConfigDict, Field

from memoranda.assistant.decision import TEXT, TEXTS, Shape, object_of


class Comparison(Shape):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    columns: list[str] = Field(default_factory=list)
    rows: list[list[str | None]] = Field(default_factory=list)


class Section(Shape):
    heading: str = ""
    text: str = ""
    table: Comparison = Comparison()


class ReportDraft(Shape):
    title: str = ""
    summary: str = Field(default="", validation_alias=AliasChoices("summary", "final_answer"))
    changes: list[str] = Field(default_factory=list)
    sections: list[Section] = Field(default_factory=list)
    disagreements: list[str] = Field(default_factory=list)
    limits: list[str] = Field(default_factory=list)


def draft_fields(*, small: bool, follows: bool) -> dict[str, Any]:
    """A small model writes only the opening, and the findings follow as they are."""
    if small:
        return {"title": TEXT, "summary": TEXT}
    table = object_of({"columns": TEXTS, "rows": {"type": "array", "items": TEXTS}})
    sections = {"type": "array", "items": object_of({"heading": TEXT, "text": TEXT, "table": table}, "table")}
    body = {"thought": TEXT, "title": TEXT, "sections": sections, "disagreements": TEXTS, "limits": TEXTS}
    return body | ({"changes": TEXTS} if follows else {}) | {"summary": TEXT}
