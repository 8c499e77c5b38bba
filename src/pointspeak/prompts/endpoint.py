"""A language model behind an OpenAI-compatible chat endpoint."""

import time
from http import HTTPStatus

import httpx2

from pointspeak.errors import ModelError, UsageError
from pointspeak.timeouts import LONGEST_TIMEOUT

LOOPBACK = {"localhost", "127.0.0.1", "::1"}
PASSING_FAULTS = {408, 429, 500, 502, 503, 504}
LONGEST_WAIT = 60.0


class Endpoint:
    """Asks `model` at `url`, a base address such as `http://localhost:8080/v1`.

    The key goes to that address alone, since redirects are not followed, and into no message.
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        key: str | None = None,
        timeout: float = 60,
        retries: int = 3,
        first_wait: float = 1,
    ) -> None:
        self._url = _chat_address(url)
        self._key = (key or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("the API key has a character that cannot be sent in a header")
        if self._key and self._url.scheme == "http" and self._url.host not in LOOPBACK:
            raise UsageError("an API key is not sent unencrypted: give an https:// endpoint")
        self.model, self.timeout, self.retries, self.first_wait = (
            model,
            min(timeout, LONGEST_TIMEOUT),
            retries,
            first_wait,
        )

    def answer(self, question: str) -> str:
        response = self._ask(question)
        try:
            content = response.json()["choices"][0]["message"]["content"]
        except ValueError, LookupError, TypeError:
            content = None
        if not isinstance(content, str):
            raise self._failure("its reply is not a chat completion", response.text)
        return self._without_key(content)

    def _ask(self, question: str) -> httpx2.Response:
        body = {"model": self.model, "messages": [{"role": "user", "content": question}]}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        for attempt in range(self.retries + 1):
            wait = self.first_wait * 2**attempt
            try:
                response = httpx2.post(self._url, json=body, headers=headers, timeout=self.timeout)
            except httpx2.TimeoutException:
                failure = self._failure(f"no reply in {self.timeout:g} s")
            except httpx2.HTTPError as error:
                failure = self._failure("the connection failed", str(error))
            else:
                if response.status_code == HTTPStatus.OK:
                    return response
                failure = self._failure(f"status {response.status_code}", response.text)
                if response.status_code not in PASSING_FAULTS:
                    break
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    wait = float(asked)
            if attempt < self.retries:
                time.sleep(min(wait, LONGEST_WAIT))
        raise failure

    def _failure(self, cause: str, detail: str = "") -> ModelError:
        # Some services take a secret in the address's user or query part, so those are left out.
        address = f"{self._url.scheme}://{self._url.netloc.decode()}{self._url.path}"
        detail = " ".join(self._without_key(detail).split())[:300]
        return ModelError(": ".join(filter(None, [address, cause, detail])))

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _chat_address(base: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise UsageError("the endpoint must be an address such as http://localhost:8080/v1")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return url.copy_with(path=f"{path}/chat/completions")
