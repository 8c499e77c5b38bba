"""What the page asks of its server."""

import csv
import io
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Body, Path, Query, Response, UploadFile
from fastapi.responses import JSONResponse

from pointspeak.cells import csv_cell, printable
from pointspeak.errors import UsageError
from pointspeak.index.queries import photo_query, words_query
from pointspeak.scoring import Features
from pointspeak.ui.collection import Collection
from pointspeak.ui.dropping import has_model, read_dropped
from pointspeak.ui.geometry import viewer_geometry
from pointspeak.ui.labelling import Labelling

MOST_OBJECTS_ASKED = 1000
MOST_LABEL_CHARACTERS = 200
CSV_COLUMNS = ("file", "item", "label", "probability", "uncertain", "corrected")


def routes(collection: Collection, labelling: Labelling) -> APIRouter:
    api = APIRouter()
    encoder, count = collection.pipeline.encoder, len(collection.members)
    row_number = Path(ge=0, lt=count)

    @api.get("/labels")
    def labels() -> dict[str, Any]:
        judge = labelling.judge
        return {"typed": list(judge.labels), "classes": judge.classes}

    @api.put("/labels")
    def set_labels(text: Annotated[str, Body(embed=True)]) -> None:
        labelling.set_labels(text)

    @api.get("/counts")
    def counts() -> dict[str, Any]:
        classes, verdicts = labelling.verdicts()
        sizes = np.bincount(verdicts.classes)
        largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        return {
            "all": count,
            "uncertain": int(verdicts.uncertain.sum()),
            "corrected": int(verdicts.corrected.sum()),
            "labels": [(classes[number], int(sizes[number])) for number in largest],
        }

    @api.get("/rows")
    def rows(
        words: str = "",
        like: Annotated[int | None, Query(ge=0, lt=count)] = None,
        label: str | None = None,
        only: Literal["uncertain", "corrected"] | None = None,
    ) -> Response:
        """The rows to show, in order. Those of one label come least probable first."""
        order = None
        if like is not None:
            order = collection.resembling(collection.features([like]))
        elif words.strip():
            order = collection.matching(words_query(encoder, words))
        if label is None and only is None:
            return JSONResponse(list(range(count)) if order is None else order.tolist())
        classes, verdicts = labelling.verdicts()
        if order is None:
            order = np.argsort(verdicts.probabilities, kind="stable")
        wanted = np.ones(count, bool) if only is None else getattr(verdicts, only)
        if label is not None:
            wanted = wanted & (np.array(classes, object) == label)[verdicts.classes]
        return JSONResponse(order[wanted[order]].tolist())

    @api.get("/objects")
    def objects(
        row: Annotated[list[int], Query(min_length=1, max_length=MOST_OBJECTS_ASKED)],
    ) -> Response:
        if not 0 <= min(row) <= max(row) < count:
            raise UsageError("there is no such object")
        verdicts = labelling.judge.describe(collection.features(row), row)
        names = (_name(collection.name(r), collection.members[r].item) for r in row)
        return JSONResponse([v | {"name": name} for v, name in zip(verdicts, names, strict=True)])

    @api.get("/objects/{row}/thumbnail")
    def thumbnail(row: Annotated[int, row_number]) -> Response:
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(collection.thumbnail(row), media_type="image/webp", headers=headers)

    @api.get("/objects/{row}/geometry")
    def geometry(row: Annotated[int, row_number]) -> dict[str, str]:
        return viewer_geometry(collection.shape(row), collection.members[row].reading.up)

    @api.put("/objects/{row}/label")
    def correct(
        row: Annotated[int, row_number],
        label: Annotated[str, Body(embed=True, max_length=MOST_LABEL_CHARACTERS)],
    ) -> None:
        labelling.correct(row, label)

    @api.delete("/objects/{row}/label")
    def undo(row: Annotated[int, row_number]) -> None:
        labelling.correct(row, None)

    @api.post("/drop")
    def drop(files: list[UploadFile]) -> Response:
        """Rank the collection by a photo or a model; a model is named too."""
        names = [file.filename or "" for file in files]
        if not has_model(names):
            order = collection.matching(photo_query(encoder, files[0].file, names[0]))
            return JSONResponse({"rows": order.tolist(), "name": printable(names[0])})
        reading = collection.reading
        contents = [file.file for file in files]
        shape = read_dropped(list(zip(names, contents, strict=True)), reading.options)
        features = Features.stack([collection.pipeline.with_up(reading.up).embed(shape)])
        [verdict] = labelling.judge.describe(features, None)
        return JSONResponse(
            {
                "rows": collection.resembling(features).tolist(),
                "name": _name(shape.name, shape.item),
                "object": verdict,
                "geometry": viewer_geometry(shape, reading.up),
            }
        )

    @api.get("/results.csv")
    def results() -> Response:
        classes, verdicts = labelling.verdicts()
        columns = (
            (member.path for member in collection.members),
            (member.item for member in collection.members),
            (classes[number] for number in verdicts.classes),
            verdicts.probabilities.tolist(),
            verdicts.uncertain.tolist(),
            verdicts.corrected.tolist(),
        )
        text = io.StringIO()
        table = (CSV_COLUMNS, *zip(*columns, strict=True))
        csv.writer(text).writerows(map(csv_cell, cells) for cells in table)
        headers = {"Content-Disposition": 'attachment; filename="labels.csv"'}
        return Response(text.getvalue(), media_type="text/csv", headers=headers)

    return api


def _name(name: str, item: int | str | None) -> str:
    return printable(name if item is None else f"{name} #{item}")
