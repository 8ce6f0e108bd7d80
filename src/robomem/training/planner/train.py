"""From demonstrations to a checkpoint: the encoder, then the planner, then any curator."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import torch

from robomem.core.errors import InputError
from robomem.jobs.folder import OutputFolder, claim_folder
from robomem.memory.settings import LEARNED
from robomem.models.checkpoint import WEIGHTS_FILE
from robomem.models.compact.description import Architecture, PlannerDescription
from robomem.models.compact.encoder import FrameEncoder
from robomem.models.compact.memories import learned_memory
from robomem.models.compact.network import PlannerNetwork
from robomem.models.compact.planner import CompactPlanner, EncodedFrame
from robomem.models.shipped import checkpoint_folder
from robomem.training.calls import MemoryFeed
from robomem.training.data import FOLDER_KIND, LOSSES_FILE, TrainingData
from robomem.training.fit import find_accelerator, fit
from robomem.training.labelled_episode import LabelledEpisode
from robomem.training.planner.attribution import with_attributed_evidence
from robomem.training.planner.corpus import Corpus
from robomem.training.planner.curating import CuratorObjective, HoldingBatches
from robomem.training.planner.encoder_frames import draw_encoder_frames
from robomem.training.planner.encoder_pretraining import EncoderObjective, FrameBatches
from robomem.training.planner.examples import ExampleBatches, Frames, with_longer_rests, with_motion
from robomem.training.planner.features import encode_episodes
from robomem.training.planner.hard_decisions import HardDecisions, decisions_in
from robomem.training.planner.objective import PlannerObjective
from robomem.training.planner.starting_point import starting_planner
from robomem.training.recipes import CompactRecipe, Schedule
from robomem.training.soap import Soap


def train_compact(
    recipe: CompactRecipe, data: Sequence[TrainingData], base: Path | None, out: Path
) -> OutputFolder:
    """Begin or resume training. When this returns, `out` is a checkpoint folder."""
    if recipe.encoder is None and base is None:
        raise InputError(
            f"The recipe {recipe.name!r} fine-tunes a base planner. Give --base a shipped one, "
            "such as predimem, or the folder of one that was trained with --recipe base."
        )
    if find_accelerator().num_processes > 1:
        raise InputError("A compact planner trains in one process.")
    pretrained = CompactPlanner.load(base) if base else None
    if pretrained:
        sizes = pretrained.description.architecture.model_dump(
            include=set(Architecture.model_fields)
        )
        recipe = recipe.model_copy(update={"architecture": Architecture(**sizes)})

    with closing(Corpus(data, recipe, out)) as corpus:
        if recipe.curator and recipe.teacher == "evidence" and not _has_evidence(corpus.episodes):
            raise InputError(
                "This data does not say which frames are evidence, as a store does. Use "
                "--recipe curator-from-labels."
            )
        if recipe.hard_share and not decisions_in(corpus.episodes):
            raise InputError(
                "A hard_share needs memory decisions, and this data records none. Use a store of "
                "tasks that need memory, or leave it out."
            )
        torch.manual_seed(recipe.seed)
        planner = starting_planner(recipe, corpus, pretrained)
        digest = base and hashlib.sha256((base / WEIGHTS_FILE).read_bytes()).hexdigest()
        settings = corpus.settings(recipe) | {"base_sha256": digest}
        with claim_folder(out, FOLDER_KIND, settings, LOSSES_FILE) as folder:
            has_new_names = pretrained is not None and _names(planner) != _names(pretrained)
            if schedule := recipe.encoder or (has_new_names and recipe.new_names):
                _fit_encoder(planner, recipe, schedule, corpus, folder)
            _fit_on_features(planner, recipe, corpus, folder, pretrained)
            planner.save(folder.path)
    return folder


def _fit_encoder(
    planner: CompactPlanner,
    recipe: CompactRecipe,
    schedule: Schedule,
    corpus: Corpus,
    folder: OutputFolder,
) -> None:
    description, encoder = planner.description, planner.encoder
    assert isinstance(description, PlannerDescription)
    assert isinstance(encoder, FrameEncoder)
    drawn = draw_encoder_frames(corpus, recipe.encoder_frames, recipe.encoder_tasks)
    batches = FrameBatches(drawn, description, recipe, schedule.batch_size, corpus.data[0].workers)
    objective = EncoderObjective(encoder, recipe.architecture.features, batches, recipe.bf16)
    fit("encoder", objective, batches, schedule, folder, recipe.seed)
    encoder.half().float()  # as it will be saved, so that the features stay the same


def _fit_on_features(
    planner: CompactPlanner,
    recipe: CompactRecipe,
    corpus: Corpus,
    folder: OutputFolder,
    base: CompactPlanner | None,
) -> None:
    features = encode_episodes(corpus, planner, recipe.augmented_share)
    episodes = [with_longer_rests(one) if recipe.longer_rests else one for one in corpus.episodes]
    if recipe.memory.takes_nominations:
        episodes = list(map(with_motion, episodes, features))
    frames = Frames(episodes, features, planner.description, recipe)
    workers = corpus.data[0].workers
    if planner.curator and recipe.curator:
        assert isinstance(planner.network, PlannerNetwork)
        if recipe.teacher == "labels":
            frames.episodes = with_attributed_evidence(frames, planner.network)
        if not (base and base.curator):
            planner.curator.tracker.load_state_dict(planner.network.tracker.state_dict())
        holdings = HoldingBatches(frames, recipe.curator.batch_size, workers)
        objective = CuratorObjective(planner.curator, recipe.bf16)
        fit("curator", objective, holdings, recipe.curator, folder, recipe.seed, optimizer=Soap)
    hard = None
    if recipe.hard_share:
        assert isinstance(planner.network, PlannerNetwork)
        hard = HardDecisions(frames, planner.network)
    examples = ExampleBatches(frames, _memory_feed(planner, corpus, frames), workers, hard)
    reading = PlannerObjective(planner, recipe)
    fit("planner", reading, examples, recipe.planner, folder, recipe.seed, optimizer=Soap)


def _memory_feed(planner: CompactPlanner, corpus: Corpus, frames: Frames) -> MemoryFeed | None:
    """For a memory that looks at its frames: a learned one, or a user's."""
    settings = frames.recipe.memory

    def encoding(index: int, frame: int) -> EncodedFrame:
        return EncodedFrame(frames.features[index][frame].astype("f4"), planner.encoder_digest)

    if settings.strategy in LEARNED:
        is_own = not settings.checkpoint and (planner.curator or settings.strategy != "curator")
        name = settings.checkpoint or settings.strategy
        model = planner if is_own else CompactPlanner.load(checkpoint_folder(name))
        if model.encoder_digest != planner.encoder_digest:
            raise InputError(f"The memory of {name} has another encoder. Use --recipe curator.")
        memory = learned_memory(settings, model, is_planner=True)
        return MemoryFeed(memory, lambda episode, frame: ({}, encoding(episode.index, frame)))
    feeds = [
        data.memory_feed(source.frames, planner.cameras, lambda index, frame: None)
        for data, source in zip(corpus.data, corpus.sources, strict=True)
    ]

    def content(episode: LabelledEpisode, frame: int) -> tuple:
        source, index = corpus.origin(episode)
        feed = feeds[corpus.sources.index(source)]
        assert feed
        images, _ = feed.content(replace(episode, index=index), frame)
        return images, encoding(episode.index, frame)

    return feeds[0] and MemoryFeed(feeds[0].memory, content)


def _names(planner: CompactPlanner) -> tuple[str, ...]:
    description = planner.description
    return description.lexicon.names if isinstance(description, PlannerDescription) else ()


def _has_evidence(episodes: Sequence[LabelledEpisode]) -> bool:
    return any(episode.shows.any() for episode in episodes)
