"""The driver that runs an agent on a robot, for one trial in real time."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from robomem.agent.agent import Agent, Hold
from robomem.agent.clock import Clock
from robomem.agent.planner_session import PlannerCall
from robomem.agent.views import GivenObservation
from robomem.core.conventions import PROMPT_KEY, SUBTASKS_KEY, Observation
from robomem.evaluation.results import EpisodeResult
from robomem.jobs.worker import JobFailure
from robomem.robots.marks import Marker, Marks
from robomem.robots.recording import Recorder
from robomem.robots.robot import GuardedRobot


class LiveTrial:
    """However it ends, the robot's last command is a hold, and the trial has a result."""

    def __init__(
        self,
        robot: GuardedRobot,
        agent: Agent,
        marker: Marker,
        marks: Marks,
        clock: Clock,
        subtasks: Sequence[str] = (),
    ) -> None:
        self._robot, self._agent, self._marker = robot, agent, marker
        self._marks, self._clock, self._subtasks = marks, clock, subtasks
        self.calls: list[PlannerCall] = []
        if agent.planning and agent.planning.has_own_rate:
            agent.planning.on_call = self.calls.append
        self._holds = Counter[str]()
        self._timeline: list[tuple[int, str]] = []
        self._seen: Observation | None = None
        self._steps = self._late_steps = 0

    def run(self, folder: Path) -> EpisodeResult:
        """A trial that is stopped counts as failed, so that stopping never raises a score."""
        marks, failure = self._marks, None
        try:
            with closing(Recorder(folder, self._robot.file)) as recorder:
                try:
                    self._robot.begin()
                    self._agent.reset()
                    self._control(recorder)
                finally:
                    self._robot.stop()
            self._marker.review(marks)
        except KeyboardInterrupt:
            marks.end("stopped", "The operator stopped the run.")
        except Exception as error:
            failure = JobFailure.from_exception(error)
            marks.end("error", failure.reason)
            marks.done = []
        stages = marks.trial.stages
        return EpisodeResult(
            suite=marks.sheet.suite,
            task=marks.sheet.id,
            seed=marks.number,
            success=marks.outcome == "success",
            stages_done=len(marks.done),
            stages_total=len(stages),
            steps=self._steps,
            outcome=marks.outcome,
            reason=marks.reason,
            failed_stage=next((stages[stage] for stage in marks.missed), ""),
            instruction=marks.trial.prompts[0],
            timeline=self._timeline,
            metrics=marks.tallies,
            bad_replies=sum(call.bad_reply for call in self.calls),
            planner_calls=len(self.calls),
            most_frames_shown=max((len(c.keyframes + c.window) for c in self.calls), default=0),
            most_frames_held=max((call.frames_held for call in self.calls), default=0),
            privileged=self._agent.privileged,
            holds=self._holds,
            late_steps=self._late_steps,
            traceback=failure.traceback if failure else "",
        )

    def _control(self, recorder: Recorder) -> None:
        marks, clock = self._marks, self._clock
        start = due = clock.now()
        while not marks.outcome:
            self._marker.watch(marks, self._step(recorder))
            due, now = due + 1 / self._robot.file.fps, clock.now()
            if not marks.outcome and now - start >= marks.sheet.seconds:
                marks.end("timeout", f"Time ran out after {marks.sheet.seconds:g} seconds.")
            if now > due:  # catching up would make the arm rush
                due, self._late_steps = now, self._late_steps + 1
            clock.sleep_until(due)

    def _step(self, recorder: Recorder) -> str:
        """Return what the robot is doing."""
        fresh, marks = self._robot.read(), self._marks
        self._seen = fresh or self._seen
        words, size = (
            {PROMPT_KEY: marks.prompt, SUBTASKS_KEY: self._subtasks},
            len(self._robot.file.actions),
        )
        senses = GivenObservation(fresh | words, size) if fresh else None
        # The trial's steps, and so the agent's, are counted from the first good reading.
        action = self._agent.step(senses) if self._seen else Hold.STALE
        sent = self._robot.send(None if isinstance(action, Hold) else action)
        subtask = self._agent.subtask
        if self._seen and sent is not None:
            recorder.add(self._seen, sent, marks.request, subtask)
            if subtask != (self._timeline[-1][1] if self._timeline else ""):
                self._timeline.append((self._steps, subtask))
            self._steps += 1
            self._holds.update([action.value] if isinstance(action, Hold) else [])
        # Waiting between chunks is routine, and would flood the operator's screen.
        is_alarm = isinstance(action, Hold) and action != Hold.POLICY
        return f"Held for {action}" if is_alarm else subtask or "Running"
