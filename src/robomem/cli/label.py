"""`robomem label`"""

import shlex

from robomem.api.labelling import LabelOptions, label

_MOST_NAMED = 10


def main(options: LabelOptions) -> int:
    """Mark a few episodes' subtasks in a browser, and let a model label the others.

    The dataset is never changed. Exits with 1 if any episode is left without labels.
    """
    result = label(options)
    counts = result.counts
    print(
        f"Episodes labelled by a person: {counts['person']}. By the model: {counts['model']}. "
        f"By the dataset itself: {counts['dataset']}."
    )
    if result.drafts:
        print(f"The edits to episodes {result.drafts} were not confirmed, so they are not used.")
    if counts["unlabelled"]:
        tasks = ", ".join(result.unlabelled_tasks[:_MOST_NAMED])
        more = ", ..." * (len(result.unlabelled_tasks) > _MOST_NAMED)
        print(f"Unlabelled: {counts['unlabelled']}. Label an episode of each task: {tasks}{more}.")
        return 1
    print(f"Train on them with: robomem train planner {shlex.quote(str(result.path))} --out DIR")
    return 0
