"""Large files of the Hugging Face hub. Its library starts an interrupted download over; this goes on with it."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from memoranda.errors import ModelError, ModelUnreachableError
from memoranda.providers.hub import prepare_hub


class RefusedError(ModelError):
    """The hub answered that it has no such file, or won't give it."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    commit: str | None
    size: int
    etag: str  # of a large file, its SHA-256

    def missing(self, folder: Path) -> int:
        """The bytes that `fetch` has yet to get."""
        begun = next((path for path in self._paths(folder) if path.is_file()), None)
        return max(self.size - (begun.stat().st_size if begun else 0), 0)

    def fetch(self, folder: Path) -> Path:
        """With a progress bar on a terminal. The caller keeps other processes out of `folder`."""
        from huggingface_hub import file_download, hf_hub_url
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        whole, partial = self._paths(folder)
        if whole.is_file():
            return whole
        with partial.open("ab") as file, _explained(self.repository, self.name):
            file_download.http_get(
                hf_hub_url(self.repository, self.name, revision=self.commit),
                file,
                resume_size=file.tell(),
                headers=build_hf_headers(),
                expected_size=self.size,
                displayed_filename=whole.name,
            )
        with partial.open("rb") as written:
            digest = hashlib.file_digest(written, "sha256").hexdigest()
        if re.fullmatch("[0-9a-f]{64}", self.etag) and digest != self.etag:
            partial.unlink()
            raise ModelError(f"{self.name} of {self.repository} was damaged on its way here. Try again.")
        return partial.replace(whole)

    def _paths(self, folder: Path) -> tuple[Path, Path]:
        """The partial file is named for its version, so that two are never spliced."""
        version = hashlib.sha256(f"{self.name} {self.etag}".encode()).hexdigest()[:16]
        return folder / Path(self.name).name, folder / f"{version}.partial"


def hub_file(repository: str, name: str) -> HubFile:
    with _explained(repository, name):
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        about = get_hf_file_metadata(hf_hub_url(repository, name))
    if not about.size:
        raise RefusedError(f"The hub gives no size for {name} of {repository}. Check any proxy, and HF_ENDPOINT.")
    return HubFile(repository, name, about.commit_hash, about.size, about.etag or "")


def repository_files(repository: str) -> list[str]:
    with _explained(repository, "the list of files"):
        from huggingface_hub import model_info

        return [file.rfilename for file in model_info(repository, timeout=30).siblings or []]


def cached_file(repository: str, name: str) -> Path | None:
    """If another program has put it in the hub's cache."""
    with _explained(repository, name):
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(repository, name)
    return Path(found) if isinstance(found, str) else None


@contextmanager
def _explained(repository: str, name: str) -> Iterator[None]:
    prepare_hub()
    from huggingface_hub import errors

    try:
        yield
    except (httpx2.HTTPError, OSError, ValueError) as error:
        status = error.response.status_code if isinstance(error, httpx2.HTTPStatusError | errors.HfHubHTTPError) else 0
        if status in (401, 403, 404, 451) or isinstance(error, errors.HFValidationError):
            raise RefusedError(
                f"{repository}/{name} is no file on this machine, and the hub doesn't give it. "
                "Check the name. A gated model needs HF_TOKEN."
            ) from None
        if isinstance(error, OSError) and error.errno:  # of the disk
            raise
        raise ModelUnreachableError(
            f"Can't download {name} of {repository} ({type(error).__name__}). "
            "Check the network and try again: a download goes on where it stopped."
        ) from None
