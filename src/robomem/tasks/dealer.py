"""`EpisodeSampler`, under the name that a few modules still import."""

from robomem.tasks.episode_sampler import EpisodeSampler


class Dealer(EpisodeSampler):
    def prompts(self, seed: int) -> tuple[tuple[str, ...], ...]:
        decisions, number = self.sample(seed, seed)
        return decisions.variants[number].prompts
