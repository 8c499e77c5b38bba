"""The page that `classify --explain` writes: one file, with no script and no link."""

import heapq
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path

from pointspeak.cells import printable
from pointspeak.classifier import Result
from pointspeak.errors import ShapeError, UsageError
from pointspeak.storage import atomic_path

TOP_LABELS = 5

_MARK = '<!doctype html>\n<html lang="en">\n<meta name="generator" content="pointspeak">\n'
_HEAD = """<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Why these labels</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2430; background: #f3f4f6;
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
article { background: white; border-radius: 10px; padding: 1rem; margin: 1rem 0; display: flex;
  flex-wrap: wrap; gap: .5rem 1.5rem; content-visibility: auto; contain-intrinsic-size: auto 18rem }
h2, p { flex-basis: 100%; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.1rem } h2 small { font-weight: normal; color: #5b6573 }
.views { display: flex; flex-wrap: wrap; gap: .4rem }
img { width: 160px; height: 160px; border: 2px solid #e3e6ea; border-radius: 8px }
img.decided { border-color: #2563eb } p img { width: 72px; height: 72px; vertical-align: middle }
table { align-self: center } td { padding: .1rem .4rem } td:last-child { text-align: right }
mark { background: #fdecc8; border-radius: 4px; padding: 0 .4rem; font-size: .85rem }
.error { color: #b42318 }
</style>
<h1>Why these labels</h1>
<p>Each object is shown as the model saw it. All views count; the framed one counts most for the
label and against the runner-up.</p>
"""


@contextmanager
def explanation_page(path: Path) -> Iterator[Callable[[Result], Result]]:
    """Yield a function that adds a result and returns it. The page appears when the block ends."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path}: the page's name must end in .html")
    if path.exists():
        with path.open(encoding="utf-8", errors="replace") as earlier:
            if earlier.read(len(_MARK)) not in (_MARK, ""):
                raise UsageError(f"{path} exists and pointspeak did not write it: name another")
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write(_MARK + _HEAD)

        def add(result: Result) -> Result:
            print("<article>", *_parts(result), "</article>", sep="\n", file=file)
            return result

        yield add


def _parts(result: Result) -> Iterator[str]:
    name = _text(result.name if result.item is None else f"{result.name} (item {result.item})")
    if isinstance(result, ShapeError):
        yield f'<h2>{name}</h2><p class="error">{_text(result.cause)}</p>'
        return
    assert result.explanation is not None
    prompt, example = result.explanation.prompt, result.explanation.example
    decided = {evidence.view for evidence in (prompt, example) if evidence}
    doubt = " <mark>uncertain</mark>" if result.uncertain else ""
    yield f"<h2>{_text(result.label)}{doubt} <small>{name}</small></h2>"

    yield '<div class="views">'
    for view, picture in enumerate(result.explanation.views):
        yield _image(picture, f"view {view + 1}", decided=view in decided)
    yield "</div><table>"
    for label, score in heapq.nlargest(TOP_LABELS, result.scores.items(), key=lambda s: s[1]):
        meter = f'<meter value="{score:.3f}"></meter>'
        yield f"<tr><td>{_text(label)}</td><td>{meter}</td><td>{score:.0%}</td></tr>"
    yield "</table>"
    for kind, evidence in (("prompt", prompt), ("example", example)):
        if evidence:
            picture_of_it = _image(evidence.picture, "the example") if evidence.picture else ""
            yield (
                f"<p>View {evidence.view + 1} matches the {kind} <q>{_text(evidence.match)}</q>, "
                f"with a cosine of {evidence.similarity:.2f}. {picture_of_it}</p>"
            )


def _image(webp: bytes, name: str, *, decided: bool = False) -> str:
    source = f"data:image/webp;base64,{b64encode(webp).decode()}"
    return f'<img{' class="decided"' * decided} alt="{name}" title="{name}" src="{source}">'


def _text(value: object) -> str:
    return escape(printable(str(value)))
