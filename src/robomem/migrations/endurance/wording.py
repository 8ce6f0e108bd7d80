"""The paraphrases of version 0, with which stored episodes under other splits were worded."""

from pathlib import Path

from robomem.core.files import read_yaml


def version_0_pool(task_id: str, texts: list[str], pool: str) -> list[str]:
    """Empty, unless `texts` are the instructions and questions that the task had then."""
    path = Path(__file__).with_name(f"{task_id}.yaml")
    pools = read_yaml(path) if path.is_file() else {}
    return pools.get(pool, []) if pools.get("standard") == texts else []
