"""`lineage serve`: the HTTP API."""

import ipaddress
import os
import socket
import threading
from typing import TYPE_CHECKING

import click

from lineage_catalog.api.cli import output
from lineage_catalog.api.cli.options import output_format
from lineage_catalog.api.cli.progress import notices
from lineage_catalog.catalog.errors import InvalidInputError, LineageError

if TYPE_CHECKING:
    from lineage_catalog.catalog import Catalog


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free port.")
@output_format("text", "json")
def serve(host: str, port: int, form: str) -> None:
    """Serve the HTTP API, with its reference at /docs."""
    import uvicorn

    from lineage_catalog.api import create_app
    from lineage_catalog.catalog import Catalog

    with _listen(host, port) as listener, Catalog(progress=notices) as catalog:
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            output.note(f"Warning: whoever can reach {address} can read the whole catalog.")
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        server = uvicorn.Server(uvicorn.Config(create_app(catalog), log_level="warning"))
        if form == "json":
            output.write_json({"url": url})
        else:
            output.write_lines([f"Serving on {url} (Ctrl-C stops it)"])
        threading.Thread(target=_warm, args=(catalog,), daemon=True).start()
        server.run(sockets=[listener])


def _listen(host: str, port: int) -> socket.socket:
    """Bind before anything else starts, so that a busy port costs nothing and gets a plain message."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError) as error:
        raise InvalidInputError(f"--host {host!r} is not an address or a known host name") from error
    # asyncio turns Nagle's delay off only on sockets that name their protocol, which `create_server` does not.
    listener = socket.socket(family, kind, protocol)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        raise LineageError(
            f"cannot listen on {host}:{port}: {error.strerror}. Choose another with --port or --host."
        ) from error
    return listener


def _warm(catalog: "Catalog") -> None:
    """Connect ahead of the first request. The server runs either way, and each request tries again."""
    try:
        catalog.ping()
    except (LineageError, OSError) as error:
        output.note(f"Warning: only script analysis works until Neo4j does: {error}")
