"""Finding the names, templates and words that a corpus adds to a planner's lexicon."""

from collections.abc import Iterable

from robomem.data.store import Store
from robomem.models.compact.lexicon import Lexicon, find_mentions, parse_subtask, split_words
from robomem.training.planner.corpus import Corpus


def lexicon_for(corpus: Corpus, known: Lexicon | None) -> Lexicon:
    """Without a simulator's facts the encoder cannot learn to see a name. So a label of another
    dataset is split only if the instruction mentions its names, and is otherwise learnt whole."""
    names, items, templates, texts = set[str](), set[str](), set[str](), set[str]()
    scenes = set[tuple[int, str]]()
    for episode in corpus.episodes:
        source, _ = corpus.origin(episode)
        store = source.dataset if isinstance(source.dataset, Store) else None
        if store and (id(store), episode.task) not in scenes:
            scenes.add((id(store), episode.task))
            own_items, places = _names_in(store, episode.task)
            names.update(own_items, places)
            items.update(own_items)
        texts.update(episode.prompts, *episode.paraphrases.values())
        for prompt, label in set(zip(episode.prompts, episode.subtasks, strict=True)):
            parsed = parse_subtask(label)
            own = sorted(set(filter(None, parsed.names)))
            if store or own == sorted(
                {one.name for one in find_mentions(split_words(prompt), own)}
            ):
                names.update(own)
                templates.add(parsed.template)
            else:
                templates.add(label)
    words = {word for text in texts | templates | names for word in split_words(text)}
    found = {"names": names, "items": items, "templates": templates}
    found["words"] = {word for word in words if not word.isdecimal()}
    if known:
        found["items"] -= set(known.names)
    return Lexicon(**{key: _appended(getattr(known, key, ()), new) for key, new in found.items()})


def _names_in(store: Store, task_id: str) -> tuple[list[str], list[str]]:
    from robomem.sim.scene import places_of

    task = store.task(task_id)
    items = [grocery.kind or name for name, grocery in task.groceries.items()]
    return items, list(places_of(task.fixtures))


def _appended(known: tuple[str, ...], new: Iterable[str]) -> tuple[str, ...]:
    return (*known, *sorted(set(new).difference(known)))
