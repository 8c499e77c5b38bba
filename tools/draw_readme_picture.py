"""Draw the README's picture: sparse clouds, what the model sees of them, and its answers.

uv run tools/draw_readme_picture.py
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from pointspeak import Classifier
from pointspeak.generated.samples import samples
from pointspeak.pose.frames import AXES
from pointspeak.render.camera import PICTURE_SIZE, Camera
from pointspeak.render.shots import SHOTS
from pointspeak.render.subject import Subject
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape

TARGET = Path(__file__).parents[1] / "docs/images/clouds.png"
SHOWN = {"chair": 0, "airplane": 3, "lamp": 1, "sofa": 2, "mug": 2}  # and the shot of each

if __name__ == "__main__":
    shapes = samples()
    clouds = [Shape(surface_points(shapes[name], 1024)) for name in SHOWN]
    answers = Classifier(list(shapes), up="y").stream(clouds)
    sheet = Image.new("RGB", (len(SHOWN) * PICTURE_SIZE, 2 * PICTURE_SIZE + 40), "white")
    pen = ImageDraw.Draw(sheet)
    for column, (cloud, answer, number) in enumerate(
        zip(clouds, answers, SHOWN.values(), strict=True)
    ):
        left, shot = column * PICTURE_SIZE, SHOTS["default"][number]
        standing = Subject.of(cloud).standing(AXES["y"])
        _, screen = Camera.framing(standing.points, shot.view, shot.fill)
        for place in screen[:, :2] * PICTURE_SIZE + np.array([left, 0]):
            pen.circle(place.tolist(), 0.8, "#345")
        sheet.paste(Image.fromarray(shot.take(standing)), (left, PICTURE_SIZE))
        caption = f"{answer.label} {answer.probability:.2f}"
        middle = (left + PICTURE_SIZE / 2, 2 * PICTURE_SIZE + 18)
        pen.text(middle, caption, "black", anchor="mm", font_size=22)
    sheet.save(TARGET, optimize=True)
