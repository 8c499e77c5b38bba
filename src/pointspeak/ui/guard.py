"""Keeping other web sites away from the page's server."""

import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

MOST_DROPPED_BYTES = 2**31
MOST_OTHER_BYTES = 2**20

# Any port, so that the page works through an SSH tunnel.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _refusal(request) or await proceed(request)
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refusal(request: Request) -> Response | None:
    headers = request.headers
    host = headers.get("host", "")
    # A site whose name is made to point to this machine still sends its own name.
    if not _OWN_HOST.fullmatch(host):
        return failure(403, "open the page as 127.0.0.1 or localhost")
    is_link_to_page = request.method == "GET" and request.url.path == "/"
    site = "none" if is_link_to_page else headers.get("sec-fetch-site", "none")
    own = f"http://{host}"
    if site not in ("same-origin", "none") or headers.get("origin", own) != own:
        return failure(403, "requests from other sites are refused")
    if "transfer-encoding" in headers:
        return failure(411, "the request must state its length")
    most = MOST_DROPPED_BYTES if request.url.path.endswith("/drop") else MOST_OTHER_BYTES
    if int(headers.get("content-length", 0)) > most:
        return failure(413, f"that is past the limit of {most:,} bytes")
    return None


def failure(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)
