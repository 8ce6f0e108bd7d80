"""Writing a task in Python, for what a task file cannot say. The built-in scripts use it too."""

from robomem.core.subtask import Subtask
from robomem.tasks.planning.draws import Draws
from robomem.tasks.planning.syntax import Chores, Each, Line, Repeat, Spread
from robomem.tasks.planning.variables import Variables
from robomem.tasks.scoring.events import Event
from robomem.tasks.scoring.referee import Referee
from robomem.tasks.scripts.script import Script

__all__ = [
    "Chores",
    "Draws",
    "Each",
    "Event",
    "Line",
    "Referee",
    "Repeat",
    "Script",
    "Spread",
    "Subtask",
    "Variables",
]
