"""`robomem.play`"""

import shlex
import sys
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from robomem.agent.settings.agent_settings import AgentSettings
from robomem.agent.settings.choice import PlainChoice
from robomem.agent.settings.options import TIMING_OPTIONS, AgentOptions
from robomem.api.evaluation import EvaluationOptions, problems_of
from robomem.api.options import TaskOptions, next_unused_folder
from robomem.api.protocol_options import ProtocolOptions
from robomem.core.errors import StopRun
from robomem.core.options import Count, Flag, UserPath, keywords
from robomem.core.page_server import PageOptions
from robomem.evaluation.evaluate import claim_run, play_run
from robomem.evaluation.results import EpisodeOptions, Run, RunSettings, load_run
from robomem.evaluation.summary import write_summary
from robomem.evaluation.videos import make_videos
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.options import ResumeOptions
from robomem.playing.person import SHOWN_SENSORS, Person
from robomem.playing.server import PlayServer
from robomem.playing.session import Session
from robomem.report.evaluation_report import write_report


class PlayOptions(
    PageOptions, ResumeOptions, AgentOptions, ProtocolOptions, EpisodeOptions, TaskOptions
):
    omitted = (
        *("policy", "planner", "memory", "planner_kwargs", "budget", "trained_on"),
        *TIMING_OPTIONS,
    )

    episodes: Count = 5
    frame_hz: Literal[2, 5, 10, 20] = 10
    """Frames that you see a second. Other planners see 2, unless they ask for more."""
    image_size: Annotated[int, Field(ge=32, le=1024), Flag("PIXELS")] = 448
    """The side of each camera's picture."""
    videos: NonNegativeInt = 2
    """How many episodes to film for the report, failures first."""
    out: Annotated[UserPath | None, Flag("FOLDER")] = None
    """A new or empty folder, or one to resume. By default, the next unused `runs/play-N`."""


@keywords("tasks")
def play(options: PlayOptions) -> Run:
    """Be the planner, on a page in your browser. The result is a run like any other.

    The call returns after the last episode, or when you press Finish. Each episode is saved as it
    ends, and the same call with the same `out` resumes.

    Example:
        >>> run = robomem.play("where", dials={"delay": 60}, episodes=3)
        >>> run.tsr, run.episodes[0].person.seconds

    Returns:
        The run so far, whose planner is named `person`.

    Raises:
        InputError: An argument is wrong, the port is taken, or `out` holds something else.
    """
    with PlayServer(options.port) as server:
        person = Person(server, options.frame_hz, options.image_size)
        agent, settings = _plan(options, person)
        folder = options.out or next_unused_folder("play")
        with claim_run(settings, folder, agent.identity, options.resume_anyway) as claimed:
            if claimed.missing:
                resuming = f"To resume, give --out {shlex.quote(str(folder))}"
                print(f"Play at {server.url}\nEach episode is saved as it ends. {resuming}")
                sys.stdout.flush()
                if options.browser:
                    server.open_in_browser()
            session = Session(claimed, server, person)
            try:
                play_run(
                    claimed,
                    agent,
                    workers=1,
                    on_result=session.show_result,
                    runner=session.run_jobs,
                    amend=session.amend,
                )
            except StopRun:
                if not server.is_finished:
                    raise
            if not (run := load_run(folder)).results:
                return run
            write_summary(run)
            problems = make_videos(run, options.videos, DEFAULT_WORKERS)
            write_report([run])
    return replace(run, problems=(*problems, *problems_of(run.results)))


def _plan(options: PlayOptions, person: Person) -> tuple[AgentSettings, RunSettings]:
    """As for any evaluation. A protocol is told only of the options that were given."""
    viewing = {"frame_hz": options.frame_hz, "image_size": options.image_size}
    planner = PlainChoice(
        name="person", arguments=viewing, takes=TIMING_OPTIONS, make=lambda: person
    )
    named = options.model_fields_set | (set() if options.protocol else {"episodes"})
    given = {name: value for name, value in options.of(EvaluationOptions).items() if name in named}
    agent, settings = EvaluationOptions(planner=planner, **given).plan()
    shared = (name for name in SHOWN_SENSORS if all(name in one.sensors for one in agent.robots))
    person.sensors = tuple(shared)
    assert agent.timing
    return replace(agent, timing=replace(agent.timing, frame_hz=options.frame_hz)), settings
