"""The live window of `render_mode="human"`. It needs a display, and no OpenGL."""

import os
from collections.abc import Sequence

import numpy as np

from robomem.core.conventions import CONTROL_HZ, Image
from robomem.core.errors import RobomemError

VIEW_SIZE = 384
_CAPTION_HEIGHT, _MARGIN, _FONT_SIZE = 84, 8, 20
_BACKGROUND, _TEXT = (24, 26, 31), (235, 237, 240)
_DRIVERS_WITHOUT_A_SCREEN = ("offscreen", "dummy")


class Window:
    """Shows the cameras side by side above the prompt, at most as fast as real time.

    Attributes:
        is_open: False once someone has closed it. The episode then goes on unseen.
    """

    def __init__(self, cameras: int) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        try:
            import pygame

            pygame.display.init()
        except ImportError as error:
            raise RobomemError(
                'render_mode="human" needs pygame-ce. Run: pip install pygame-ce'
            ) from error
        is_chosen = "SDL_VIDEODRIVER" in os.environ
        if pygame.display.get_driver() in _DRIVERS_WITHOUT_A_SCREEN and not is_chosen:
            pygame.display.quit()
            raise RobomemError('render_mode="human" needs a display. Without one, use "rgb_array".')
        pygame.font.init()
        self._pygame, self._clock = pygame, pygame.time.Clock()
        self._font = pygame.font.Font(None, _FONT_SIZE)
        self._window = pygame.Window(size=(cameras * VIEW_SIZE, VIEW_SIZE + _CAPTION_HEIGHT))
        self.is_open = True

    def show(self, views: Sequence[Image], title: str, caption: str) -> None:
        pygame, surface = self._pygame, self._window.get_surface()
        surface.fill(_BACKGROUND)
        surface.blit(pygame.surfarray.make_surface(np.hstack(views).swapaxes(0, 1)))
        width = surface.get_width() - 2 * _MARGIN
        text = self._font.render(caption, True, _TEXT, wraplength=width)
        surface.blit(text, (_MARGIN, VIEW_SIZE + _MARGIN))
        self._window.title = title
        self._clock.tick(CONTROL_HZ)
        self._window.flip()
        # Other events stay in the queue, for a program that reads the keyboard.
        for event in pygame.event.get(pygame.WINDOWCLOSE):
            if event.window is self._window:
                self.close()
            elif event.window:  # another environment's
                pygame.event.post(event)

    def close(self) -> None:
        if self.is_open:
            self._window.destroy()
        self.is_open = False
