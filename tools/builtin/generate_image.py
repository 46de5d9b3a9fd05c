"""generate_image."""

import re
from base64 import b64encode
from dataclasses import dataclass, replace
from itertools import count

from memoranda.errors import ToolError
from memoranda.files.file import size_text
from memoranda.settings import Settings
from memoranda.tools.tool import Output, Tool, tool
from memoranda.tools.workspace.workspace import Workspace

_SECONDS = 100
_NAME_WORDS = 5
_ENDINGS = {rb"\x89PNG\r\n\x1a\n": "png", rb"\xff\xd8\xff": "jpg", rb"RIFF....WEBP": "webp"}  # by how the data begins


def generate_image(settings: Settings, workspace: Workspace) -> Tool:
    """It waits for approval, since providers bill for each picture. A server on this machine doesn't."""
    from memoranda.providers.images import is_own_server

    painter, billed = _Painter(settings, workspace), not is_own_server(settings)
    made = tool(painter.generate_image, confirm=billed, side_effects=True, timeout=_SECONDS + 5)
    made = replace(made, approval_notes={"cost": "The provider may bill you for this picture."})
    return replace(made, cites=None, remembered_as=lambda args, output: f"A picture of: {args['prompt']}\n{output}")


@dataclass
class _Painter:
    settings: Settings
    workspace: Workspace

    def generate_image(self, prompt: str) -> Output:
        """Have a picture made that the user asks for, and save it for them. For a chart of data, use code."""
        from memoranda.providers.images import paint

        if not prompt.strip():
            raise ToolError("The prompt is empty. Describe the picture.")
        data = paint(prompt, self.settings, _SECONDS)
        ending = next((ending for start, ending in _ENDINGS.items() if re.match(start, data, re.DOTALL)), None)
        if not ending:
            raise ToolError("What came back is no PNG, JPEG or WebP picture. Check MEMORANDA_IMAGE_MODEL.")
        stem = "-".join(["image", *re.findall(r"[^\W_]{1,12}", prompt.lower())[:_NAME_WORDS]])
        taken = {file.name for file in self.workspace.shelf.own()}
        names = (f"{stem}{f'-{number}' * (number > 1)}.{ending}" for number in count(1))
        file = self.workspace.save(next(name for name in names if name not in taken), data)
        shown = [b64encode(data).decode()] if ending == "png" else []
        return Output(f"Saved {file.name} ({size_text(file.size)}) in the workspace.", shown)
