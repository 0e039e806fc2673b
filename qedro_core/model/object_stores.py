"""The way to S3, Google Cloud Storage and Azure: through fsspec, and with its usual credentials."""

from importlib.util import find_spec
from typing import Any

from qedro_core.errors import missing_extra
from qedro_core.model.identity import mask

SCHEMES = {
    "s3": ("s3", "s3fs"),
    "gs": ("gcs", "gcsfs"),
    "gcs": ("gcs", "gcsfs"),
    "az": ("azure", "adlfs"),
    "abfs": ("azure", "adlfs"),
    "abfss": ("azure", "adlfs"),
}
"""Each scheme's extra, and the library that it brings."""

_VERSION_KEYS = ("ETag", "etag", "generation")


def check_installed(scheme: str) -> None:
    extra, library = SCHEMES[scheme]
    if not find_spec(library):
        raise missing_extra(extra, f"{scheme}://")


def store_of(address: str) -> tuple[Any, str]:
    """The store, and the path by which it knows the address."""
    from fsspec.core import url_to_fs

    # A listing that was kept would hide what another run has written since.
    store, path = url_to_fs(address, use_listings_cache=False)
    return store, path


def is_an_object(details: dict[str, Any]) -> bool:
    """Consoles mark a folder with an empty object whose name ends in a slash, and adlfs drops that slash."""
    name = details["name"].rpartition("/")[2]
    return details["type"] == "file" and bool(name) and bool(details["size"] or "." in name)


def version_in(details: dict[str, Any]) -> str | None:
    """From a listing. It changes whenever the object does."""
    size = int(details["size"] or 0)
    return next((f"{size} {details[name]}" for name in _VERSION_KEYS if details.get(name)), None)


def cause_in_a_store(error: Exception) -> str:
    return mask(str(error).strip().partition("\n")[0]) or type(error).__name__
