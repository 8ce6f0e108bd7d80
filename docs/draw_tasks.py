"""Draw the pictures in docs/images: `python docs/draw_tasks.py`."""

from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from robomem.evaluation.audit.probe import stage
from robomem.tasks.catalog import select_tasks
from robomem.tasks.definition import Task
from robomem.tasks.env import TaskEnv

FOLDER = Path(__file__).parent / "images"
SIZE, CAPTION, COLUMNS = 232, 26, 4
STORY = {
    0: "A lamp marks one drawer",
    3: "It goes out as the cookies land",
    4: "Which drawer was it?",
    5: "Only memory can say",
}


def tile(frame: np.ndarray, caption: str) -> Image.Image:
    picture = Image.new("RGB", (SIZE + 4, SIZE + CAPTION), "white")
    picture.paste(Image.fromarray(frame).resize((SIZE, SIZE), Image.Resampling.LANCZOS), (2, 0))
    font = ImageFont.load_default(14)
    ImageDraw.Draw(picture).text((6, SIZE + CAPTION / 2), caption, "black", font, "lm")
    return picture


def save(name: str, tiles: list[Image.Image]) -> None:
    width, height = tiles[0].size
    sheet = Image.new("RGB", (COLUMNS * width, -(-len(tiles) // COLUMNS) * height), "white")
    for index, picture in enumerate(tiles):
        sheet.paste(picture, (index % COLUMNS * width, index // COLUMNS * height))
    sheet.save(FOLDER / f"{name}.jpg", quality=88)


def opening_scene(task: Task, caption: str) -> Image.Image:
    with TaskEnv(task, cameras=False) as env:
        env.reset(seed=0)
        return tile(env.sim.render("scene", 2 * SIZE), caption)


def main() -> None:
    tasks = sorted(select_tasks(), key=lambda task: task.category)
    for category, members in groupby(tasks, key=lambda task: task.category):
        save(category, [opening_scene(task, f"Task {task.id}") for task in members])
    others = [*select_tasks("memer"), *select_tasks("two-arm")]
    save("real-robot-tasks", [opening_scene(task, task.id) for task in others])
    with TaskEnv("12", cameras=False) as env:
        moments = stage(env, variant=1, seed=0, last=max(STORY))
        frames = {at: env.sim.render("scene", 2 * SIZE, moments[at][0]) for at in STORY}
        save("story", [tile(frames[at], caption) for at, caption in STORY.items()])


if __name__ == "__main__":
    main()
