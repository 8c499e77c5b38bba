"""Measure the default model on generated shapes and write the references that the package ships.

    uv run tools/measure_references.py

Run it, and raise `SURFACE_VERSION`, whenever the pictures change.
"""

from pointspeak.embedders.references import SHIPPED, References
from pointspeak.encoders import load_encoder
from pointspeak.render.shots import SHOTS

OBJECTS = {"default": 360, "fast": 240}

if __name__ == "__main__":
    SHIPPED.mkdir(exist_ok=True)
    for name, shots in SHOTS.items():
        references = References.measure(load_encoder(merge_blank=True), shots, OBJECTS[name])
        references.save(SHIPPED / f"{name}.safetensors")
