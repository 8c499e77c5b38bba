"""The page's server."""

import os
import secrets
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from pointspeak.cells import printable
from pointspeak.errors import PointspeakError, UsageError
from pointspeak.ui.api import routes
from pointspeak.ui.collection import Collection
from pointspeak.ui.guard import failure, guard
from pointspeak.ui.labelling import Labelling

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(collection: Collection, labelling: Labelling) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard)
    # Rows are numbered anew in each run, so a page from an earlier one must not reach them.
    prefix = f"/api/{secrets.token_hex(8)}"
    app.include_router(routes(collection, labelling), prefix=prefix)
    pages = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}

    @app.get("/api")
    def start() -> dict[str, str]:
        return {"api": prefix, "folder": printable(collection.folder.name)}

    @app.get("/")
    @app.get("/{name}")
    def page(name: str = "index.html") -> Response:
        if name not in pages:
            return failure(404, "there is no such page")
        return Response(pages[name].read_bytes(), media_type=_TYPES[pages[name].suffix])

    @app.exception_handler(PointspeakError)
    def refuse(_: Request, error: PointspeakError) -> Response:
        return failure(400, printable(str(error)))

    @app.exception_handler(RequestValidationError)
    def explain(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return failure(422, printable(f"{first['loc'][-1]}: {first['msg']}"))

    return app


def listen(port: int | None) -> socket.socket:
    """A socket on loopback. Without a port: the usual one, or else any that is free."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        cause = os.strerror(error.errno or 0).lower()
        raise UsageError(f"port {port} cannot be used ({cause}): choose another") from error


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_level="warning", proxy_headers=False, ws="none", timeout_graceful_shutdown=2
    )
    return uvicorn.Server(config)
