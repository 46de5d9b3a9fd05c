"""What the model is asked to write, before code checks it."""

import re
from typing import Any

from pydantic import AliasChoices, ConfigDict, Field, model_validator

from memoranda.assistant.decision import TEXT, TEXTS, Shape, object_of


class Comparison(Shape):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    caption: str = ""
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


class Rewritten(Section):
    after: str = ""  # for a new section, the heading that it follows


class RevisionPlan(Shape):
    change: list[str] | None = None  # headings. A model that doesn't say may change any
    plan: list[str] = Field(default_factory=list)


class RevisionDraft(Shape):
    title: str = ""
    summary: str = ""  # where a model puts it there, as in a first draft
    sections: list[Rewritten] = Field(default_factory=list)
    remove: list[str] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _from_markdown(cls, value: Any) -> Any:
        """A server that doesn't enforce the schema may give an ordinary answer, with the sections under headings."""
        if isinstance(value, dict) and "sections" not in value and isinstance(text := value.get("final_answer"), str):
            found = re.split(r"(?m)^## +(.+)$", text)[1:]
            return {"sections": [{"heading": h, "text": t} for h, t in zip(found[::2], found[1::2], strict=True)]}
        return value


_TABLE = object_of({"caption": TEXT, "columns": TEXTS, "rows": {"type": "array", "items": TEXTS}})


def draft_fields(*, small: bool, follows: bool) -> dict[str, Any]:
    """A small model writes only the opening, and the findings follow as they are."""
    if small:
        return {"title": TEXT, "summary": TEXT}
    sections = {"type": "array", "items": object_of({"heading": TEXT, "text": TEXT, "table": _TABLE}, "table")}
    body = {"thought": TEXT, "title": TEXT, "sections": sections, "disagreements": TEXTS, "limits": TEXTS}
    return body | ({"changes": TEXTS} if follows else {}) | {"summary": TEXT}


def revision_fields(*, small: bool, title: bool) -> dict[str, Any]:
    more = {} if small else {"table": _TABLE, "after": TEXT}
    sections = {"type": "array", "items": object_of({"heading": TEXT, "text": TEXT} | more, *more)}
    fields = ({} if small else {"thought": TEXT}) | ({"title": TEXT} if title else {})
    return fields | {"sections": sections, "remove": TEXTS}
