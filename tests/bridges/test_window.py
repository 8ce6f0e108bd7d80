import gymnasium
import numpy as np
import pytest

from robomem.core.errors import RobomemError
from robomem.tasks.env import TaskEnv
from robomem.tasks.gym.window import VIEW_SIZE

pygame = pytest.importorskip("pygame")


@pytest.fixture(autouse=True)
def fresh_display():
    yield
    pygame.display.quit()


def test_the_window_shows_each_step_until_it_is_closed(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with gymnasium.make("robomem/Arena-25-v1", cameras=False, render_mode="human") as env:
        inner, _ = env.unwrapped, env.reset(seed=50)
        env.step(np.ones(7, np.float32))
        assert env.render() is None
        window = inner._window._window
        shown = pygame.surfarray.array3d(window.get_surface()).swapaxes(0, 1)
        views = [inner.sim.render(camera, VIEW_SIZE) for camera in ("scene", "wrist")]
        np.testing.assert_array_equal(shown[:VIEW_SIZE], np.hstack(views))
        assert shown[VIEW_SIZE:].std() > 10  # the prompt
        pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE, window=window))
        for _ in range(2):
            env.step(np.ones(7, np.float32))
        assert (inner._window.is_open, inner.steps) == (False, 3)


def test_without_a_display_there_is_an_error_and_no_unseen_window(monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")
    env = TaskEnv("25", cameras=False, render_mode="human")
    with env, pytest.raises(RobomemError, match="needs a display"):
        env.reset(seed=50)
