"""The ways in: the command line and HTTP."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lineage_catalog.api.http.app import create_app

__all__ = ["create_app"]


def __getattr__(name: str) -> object:
    """Load FastAPI only for those who ask for the app: the command line passes through this package too."""
    if name == "create_app":
        from lineage_catalog.api.http.app import create_app

        return create_app
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
