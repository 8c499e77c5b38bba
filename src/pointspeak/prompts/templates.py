"""Generic sentences around a label. They are few, because each is encoded for every label."""

TEMPLATES = (
    "a simple cad model of a {}.",
    "a clay model of a {}.",
    "a rough sculpture of a {}.",
)


def spoken(label: str) -> str:
    """A label as the model should read it: `night_stand` becomes `night stand`."""
    return " ".join(label.replace("_", " ").split())


def fill_templates(label: str) -> list[str]:
    return [template.format(spoken(label)) for template in TEMPLATES]
