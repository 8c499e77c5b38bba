"""`pointspeak demo`."""

from dataclasses import replace

from pointspeak.classifier import Classifier
from pointspeak.cli.classify import print_predictions
from pointspeak.cli.options import ModelOptions
from pointspeak.cli.output import FormatOption, report
from pointspeak.generated.samples import samples


def demo(*, format: FormatOption = "table", models: ModelOptions = ModelOptions()) -> int:  # noqa: B008
    """Name some built-in shapes; needs no files."""
    shapes = samples()
    labels = sorted(shapes)
    report(f"Naming {len(shapes)} built-in shapes from these labels: {', '.join(labels)}.")
    namer = Classifier(labels, up="y", **vars(models))
    named = [replace(shape, name=f"sample-{label}") for label, shape in shapes.items()]
    status = print_predictions(namer.stream(named), namer, format)
    report('Now try your own: pointspeak classify FOLDER --labels "chair, table, sofa"')
    return status
