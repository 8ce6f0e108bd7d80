"""Export folders as earlier releases began them."""

from typing import Any


def export_settings_as_begun(settings: dict[str, Any], saved: dict[str, Any]) -> dict[str, Any]:
    """Return what to compare with the `saved` settings of a folder that is to be resumed.

    Those of 0.1 have no version, and a codec that was by default another. That release kept no
    record of its source's files, so each episode is written again, and no two codecs are mixed.
    """
    if "format_version" in saved:
        return settings
    same = {name: value for name, value in settings.items() if name != "format_version"}
    return same | ({"codec": saved["codec"]} if "codec" in saved.keys() & same else {})
