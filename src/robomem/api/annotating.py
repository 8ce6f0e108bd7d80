"""`robomem.annotate`"""

from robomem.api.dataset_options import SourceOptions, warn_of_idle_rules
from robomem.core.options import UserPath, keywords
from robomem.data.keyframes import KeyframeRule, PhysicalRule, SubtaskRule
from robomem.generation.annotate import RuleScore, score_rules


class _AnnotationFiles(SourceOptions):
    out: UserPath | None = None
    """A new JSON Lines file for each episode's keyframes, segments and memory decisions."""
    rules: UserPath | None = None
    """A MemER rule file. By default, the one for robomem's own labels."""


class AnnotateOptions(PhysicalRule, _AnnotationFiles):
    """Every option of `annotate`."""


@keywords("source")
def annotate(options: AnnotateOptions) -> dict[str, RuleScore]:
    """Find keyframes with RoboMemArena's and MemER's rules. The dataset is not changed.

    Returns:
        The totals of the `physical` rule and of the `subtask` rule: their `episodes`, `keyframes`,
        memory `decisions`, and `decisions_kept`, whose evidence some keyframe shows.
    """
    dataset, indices = options.open()
    rules: dict[str, KeyframeRule] = {
        "physical": PhysicalRule(**options.of(PhysicalRule)),
        "subtask": SubtaskRule.read(options.rules),
    }
    warn_of_idle_rules(options.rules, dataset, indices)
    return score_rules(dataset, indices, rules, options.out, options.skip_bad)
