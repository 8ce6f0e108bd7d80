"""The option that says whether earlier results are kept."""

from robomem.core.options import Options


class ResumeOptions(Options):
    resume_anyway: bool = False
    """Resume `out` although a part has changed, or cannot be shown to be the same, as a server
    cannot. The results then say so."""
