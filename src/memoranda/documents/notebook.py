"""A Jupyter notebook's cells, and the text that they put out."""

import json
from typing import Any

from memoranda.errors import InputError


def notebook_text(source: str) -> str:
    try:
        notebook = json.loads(source)
        return "\n\n".join(text for cell in notebook["cells"] for text in _cell_texts(cell) if text.strip())
    except json.JSONDecodeError as error:
        raise InputError(f"is a damaged notebook: line {error.lineno} is not valid JSON.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError("is a damaged notebook, or one older than format 4.") from error


def _cell_texts(cell: dict[str, Any]) -> list[str]:
    source = "".join(cell["source"])
    texts = [f"```\n{source}\n```" if cell["cell_type"] == "code" and source.strip() else source]
    for output in cell.get("outputs", []):
        if "ename" in output:
            texts.append(f"{output['ename']}: {output['evalue']}")
        else:
            texts.append(("".join(output.get("text", "")) or _shown(output.get("data", {}))).rstrip())
    return texts


def _shown(forms: dict[str, Any]) -> str:
    plain = "".join(forms.get("text/plain", ""))
    if "text/markdown" in forms:
        return "".join(forms["text/markdown"])
    if plain.startswith("<") or not plain:  # the plain form of rich output is only the name of its class
        if "text/latex" in forms:
            return "".join(forms["text/latex"])
        if "text/html" in forms:
            from memoranda.documents.markup import markdown_of, parse

            return markdown_of(parse("".join(forms["text/html"])))
    return plain
