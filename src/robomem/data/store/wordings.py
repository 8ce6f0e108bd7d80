"""The other ways in which a stored episode could have been asked for."""

from collections.abc import Sequence
from functools import lru_cache

from robomem.data.episode import Episode
from robomem.data.store.reader import Store


def paraphrases(store: Store, episodes: Sequence[Episode]) -> list[dict[str, tuple[str, ...]]]:
    """For each episode, each of its prompts in every wording of the store's split.

    The wordings of an episode's prompts are in the same order. An episode has none if its task
    needs a script that the user has not named, or is no longer drawn as it was.
    """
    from robomem.tasks.episode_sampler import EpisodeSampler
    from robomem.tasks.trust import UntrustedScriptError

    @lru_cache(maxsize=1)
    def sampler_of(task: str) -> EpisodeSampler:
        return EpisodeSampler(store.conditions.worded(store.task(task)))

    def of(episode: Episode) -> dict[str, tuple[str, ...]]:
        try:
            decisions, number = sampler_of(episode.task).sample(episode.seed, episode.seed)
        except UntrustedScriptError:
            return {}
        drawn = decisions.variants[number].prompts
        found = {text: texts for texts in drawn for text in episode.prompts if text in texts}
        return found if len(found) == len(episode.prompts) else {}

    return [of(episode) for episode in episodes]
