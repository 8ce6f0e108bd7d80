"""Train the shipped weights from nothing, as recipes/weights.yaml says. Every stage resumes.

    python recipes/make_weights.py [--out runs/weights] [--only base curator] [--tiny]

The stages are the stores, `items`, `encoder`, `rare-cues`, `base`, each planner, `general/flow` and
`two-arm/flow`. OUT/planners and OUT/executors have their checkpoints, which `robomem eval` takes.
OUT/shipped has them as the package holds them in src/robomem/models/weights. OUT/stages has each
finished stage's options and core-minutes. The vision-language planners need the extra `vlm`, and
download SmolVLM2-256M.
"""

import json
import os
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import torch
import tyro
from safetensors.torch import load_file, save_file

import robomem
from robomem.core.errors import InputError, unknown_choice
from robomem.core.files import overlay, read_yaml, write_json
from robomem.core.fingerprint import file_digest
from robomem.core.json_files import read_json
from robomem.data import open_dataset
from robomem.data.store.description import SUMMARY_FILE
from robomem.generation.generate import ShortfallError
from robomem.jobs.cores import DEFAULT_WORKERS
from robomem.jobs.pool import keeping_workers
from robomem.models.checkpoint import ADAPTER_FILE, DESCRIPTION_FILE, WEIGHTS_FILE
from robomem.models.flow.checkpoint import EXECUTOR_FILE
from robomem.models.packing import packed
from robomem.models.shipped import PLANNERS_FOLDER, SHARED_ENCODER
from robomem.models.vlm.settings import PROJECTOR_FILE
from robomem.training.vlm.recipes import VLM_RECIPES

_RECIPE = Path(__file__).with_name("weights.yaml")
_ENCODERS = ("items", "encoder", "rare-cues")  # each goes on from the one before
_KEPT = {"encoder": {"steps": 0}}
_FEW = {"steps": 2, "batch_size": 8}
_ADAPTER_FILES = (ADAPTER_FILE, "adapter_config.json", PROJECTOR_FILE, DESCRIPTION_FILE)
_TINY_TASKS = {"arena": "12", "memer": "dust", "two-arm": "transfer", "endurance": "where"}


class Stage(NamedTuple):
    name: str
    run: Callable[..., object]
    options: dict[str, Any]  # all that its result depends on


def main(
    out: Path = Path("runs/weights"),
    recipe: Path = _RECIPE,
    only: tuple[str, ...] = (),
    seed: int = 0,
    workers: int = DEFAULT_WORKERS,
    tiny: bool = False,
) -> None:
    """Make what is not yet made.

    Args:
        out: The folder for everything. It needs about 20 GB while the encoder trains.
        recipe: Another recipe.
        only: Run only these stages. `data` stands for all the stores.
        seed: Of the base and the planners. Those of another seed than 0 go in folders of their
            own, and share the data and the encoder.
        workers: Processes.
        tiny: Try the whole recipe on a few episodes and steps, in a few minutes.
    """
    plan = _tiny(read_yaml(recipe)) if tiny else read_yaml(recipe)
    suffix = f"-seed{seed}" if seed else ""
    stores, trainings = _stores(plan, out), _trainings(plan, out, seed, suffix)
    encoders, (base, *planners) = trainings[: len(_ENCODERS)], trainings[len(_ENCODERS) :]
    adapters = [] if seed else _adapters(plan["vision_language"], out)
    executors = {} if seed else _executors(plan["executors"], out)
    names = [*(stage.name.removesuffix(suffix) for stage in (*trainings, *adapters)), *executors]
    for name in set(only) - {"data", *names}:
        raise unknown_choice("stage", name, ["data", *names])

    def is_chosen(stage: Stage) -> bool:
        name = "data" if stage in stores else stage.name.removesuffix(suffix)
        return not only or name in only

    for stage in filter(is_chosen, [*stores, *encoders, base]):
        _make(stage, out, workers)
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for job in [pool.submit(_make, stage, out, 1) for stage in filter(is_chosen, planners)]:
            job.result()
    for stage in filter(is_chosen, adapters):  # in turn, since they share a projector
        _make(stage, out, workers)
    for name in (name for name in executors if not only or name in only):
        with keeping_workers():
            for stage in executors[name]:
                _make(stage, out, workers)
        _copy(stage.options["out"], out / "shipped" / name, EXECUTOR_FILE, WEIGHTS_FILE)
    if not seed:
        _pack(_finished([base, *planners]), _finished(adapters), out / "shipped")


def _stores(plan: dict[str, Any], out: Path) -> list[Stage]:
    return [
        Stage(
            f"data-{name}",
            robomem.generate,
            plan["generation"] | own | {"out": out / "data" / name},
        )
        for name, own in plan["data"].items()
    ]


def _trainings(plan: dict[str, Any], out: Path, seed: int, suffix: str) -> list[Stage]:
    def stage(name: str, own: dict[str, Any], changes: dict[str, Any], **more: Any) -> Stage:
        changes = overlay(overlay(plan["settings"], changes), own.get("changes", {}))
        data = [out / "data" / store for store in own.get("data", plan["base"]["data"])]
        places = {"data": data, "out": out / "planners" / name, "cache": out / "cache"}
        return Stage(name, _train, own | places | {"changes": changes} | more)

    encoders, last = list[Stage](), dict[str, Path]()
    for name in _ENCODERS:
        encoders.append(stage(name, plan[name], {}, memory="none", **last))
        last = {"base": encoders[-1].options["out"]}
    base = stage(f"base{suffix}", plan["base"], _KEPT, seed=seed, **last)
    shared, origin = _KEPT | plan["fine_tuning"], base.options["out"]
    planners = [
        stage(f"{name}{suffix}", own, shared, base=origin, seed=seed)
        for name, own in plan["planners"].items()
    ]
    return [*encoders, base, *planners]


def _adapters(plan: dict[str, Any], out: Path) -> list[Stage]:
    shared = {
        "data": out / "data" / plan["data"],
        "changes": plan["changes"],
        "cache": out / "cache",
    }
    return [
        Stage(name, _train, shared | own | {"recipe": name, "out": out / "planners" / name})
        for name, own in plan["planners"].items()
    ]


def _executors(plan: dict[str, Any], out: Path) -> dict[str, list[Stage]]:
    """Each round makes stores, and then trains on those of all rounds so far."""
    stages: dict[str, list[Stage]] = {}
    for name, rounds in plan["rounds"].items():
        own, data, last, robot = stages.setdefault(name, []), [], {}, name.split("/")[0]
        for number, stage in enumerate(rounds, 1):
            title = f"{robot}-{number}"
            for store, options in stage["data"].items():
                place = {"out": out / "data" / f"{title}-{store}"}
                options = plan["generation"] | {"corrections": "pushes"} | options | place
                data += options.pop("counts", 1) * [options["out"]]
                options |= {"corrections": last["base"], "detail": "full"} if last else {}
                own.append(Stage(f"data-{title}-{store}", _attempt, options))
            options = {"data": [*data], "recipe": plan["recipe"], "changes": stage["changes"]}
            options |= {"seed": number, "out": out / "executors" / title}
            own.append(Stage(title, _train_executor, options | last))
            last = {"base": options["out"]}
    return stages


def _attempt(episodes: int, **options: Any) -> None:
    """An attempt that fails is not replaced, so the store may hold fewer episodes."""
    try:
        robomem.generate(episodes=episodes, max_attempts=episodes, **options)
    except ShortfallError as error:
        if error.summary["errors"]:
            raise


def _train_executor(data: list[Path], **options: Any) -> None:
    torch.set_num_threads(options["workers"])
    filled = [store for store in data if read_json(store / SUMMARY_FILE)["episodes"]]
    stores = {store: open_dataset(store, detail="full") for store in set(filled)}
    robomem.train_executor([stores[store] for store in filled], **options)


def _train(out: Path, merge: float | None = None, **options: Any) -> None:
    """With `merge`, the planner is that share of the trained weights, and the rest its start's."""
    # A reader's steps are made of small operations, which more threads do not speed up.
    is_reader = options["changes"].get("encoder") == _KEPT["encoder"]
    torch.set_num_threads(1 if is_reader else options["workers"])
    if merge is None:
        robomem.train_planner(out=out, **options)
        return
    unmerged = robomem.train_planner(out=out.with_name(f"{out.name}-unmerged"), **options)
    shutil.rmtree(out, ignore_errors=True)
    start = options.get("base") or VLM_RECIPES[options["recipe"]].model
    robomem.merge(start, unmerged, alpha=merge, out=out)


def _make(stage: Stage, out: Path, workers: int) -> None:
    """Run a stage, unless it has finished with the same options and from the same base."""
    record = out / "stages" / f"{stage.name}.json"
    options = json.loads(json.dumps(stage.options, default=lambda path: os.path.relpath(path, out)))
    if base := stage.options.get("base"):
        if not (base / WEIGHTS_FILE).exists():
            raise InputError(f"{stage.name} starts from {base}, which has not been made.")
        options["base"] = file_digest(base / WEIGHTS_FILE)
    is_made = record.exists() and stage.options["out"].exists()
    if is_made and json.loads(record.read_text())["options"] == options:
        return
    print(f"== {stage.name}", flush=True)
    record.unlink(missing_ok=True)  # or a stage that is cut short would count as made
    start = _core_seconds()
    stage.run(**stage.options, workers=workers)
    write_json(record, {"options": options, "core_minutes": (_core_seconds() - start) / 60})


def _core_seconds() -> float:
    """Workers that are kept for the next stage count too."""
    own = psutil.Process()
    return sum(sum(one.cpu_times()[:4]) for one in (own, *own.children()))


def _finished(stages: list[Stage]) -> list[Path]:
    folders = [stage.options["out"] for stage in stages]
    return [folder for folder in folders if (folder / DESCRIPTION_FILE).exists()]


def _pack(planners: list[Path], adapters: list[Path], out: Path) -> None:
    """Write the planners in eight bits, with the encoder that they share once, and the adapters."""
    for folder in planners:
        tensors, own = packed(load_file(folder / WEIGHTS_FILE)), out / PLANNERS_FOLDER.name
        encoder = {name: tensors.pop(name) for name in [*tensors] if name.startswith("encoder.")}
        _copy(folder, own / folder.name, DESCRIPTION_FILE)
        save_file(encoder, own / SHARED_ENCODER.name)
        save_file(tensors, own / folder.name / WEIGHTS_FILE)
    for folder in adapters:
        _copy(folder, out / "vlm" / folder.name, *_ADAPTER_FILES)
    size = sum(file.stat().st_size for file in out.rglob("*.*"))
    print(f"{out} holds {size / 1e6:.1f} MB.")


def _copy(checkpoint: Path, out: Path, *files: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(checkpoint / file, out / file)


def _tiny(plan: dict[str, Any]) -> dict[str, Any]:
    """One episode of most stores, and two steps of each stage."""
    rounds = [one for own in plan["executors"]["rounds"].values() for one in own]
    for stage in rounds:
        stage["changes"] |= dict.fromkeys(("pointer", "vision_encoder", "aligners"), _FEW)
        stage["data"] = dict([next(iter(stage["data"].items()))])
    for store in (*plan["data"].values(), *(one for at in rounds for one in at["data"].values())):
        suite = store.pop("suite", None)
        store |= {"tasks": _TINY_TASKS[suite] if suite else store["tasks"].split("..")[0]}
        store["episodes"] = 1
    for name in _ENCODERS:
        plan[name]["changes"]["encoder"] = _FEW
    plan["base"]["changes"]["planner"] = _FEW
    plan["base"]["data"] = ["arena", "two-arm"]  # whose subtasks so small an encoder knows
    plan["fine_tuning"] = {"planner": _FEW}
    plan["planners"]["curator"]["changes"] = {"memory_alone": _FEW}
    tuning = plan["vision_language"]
    plan["data"][tuning["data"]]["episodes"] = 2  # one of them is the projector's
    tuning["changes"] = {"projector": {"schedule": _FEW}, "planner": _FEW}
    return plan


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
