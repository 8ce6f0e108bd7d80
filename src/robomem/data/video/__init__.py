"""Reading and writing the MP4 files of datasets."""

from robomem.data.video.decoding import read_video
from robomem.data.video.encoding import Codec, write_video

__all__ = ["Codec", "read_video", "write_video"]
