"""A user's task script. It leaves a file behind, so that a test can tell whether it was run."""

from pathlib import Path

from robomem.tasks.scripts import Script

Path("script-was-run").touch()


class Shown(Script):
    def hide(self, drawn, draws):
        return {"food": draws.choice("food", ["butter", "cookies"])}

    def plan(self, drawn):
        food = drawn["food"]
        yield f"demonstrator shows {food} over plate"
        yield from ("wait 2 seconds", "ask", f"pick {food}", f"place {food} in tray")
