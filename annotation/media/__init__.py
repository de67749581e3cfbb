"""Probing, converting and sampling video files. Nothing here touches the database."""

import errno

# Sound files are taken too, so that an import lists them with a reason.
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".qt", ".mkv", ".webm", ".avi", ".divx", ".wmv", ".asf", ".flv", ".f4v"}
    | {".mpg", ".mpeg", ".m2v", ".vob", ".ts", ".mts", ".m2ts", ".ogv", ".ogg", ".3gp", ".3g2", ".gif"}
    | {".mxf", ".dv", ".rm", ".rmvb", ".y4m", ".wtv", ".h264", ".hevc"}
    | {".mp3", ".m4a", ".aac", ".ac3", ".wav", ".flac", ".opus", ".oga", ".mka", ".wma"}
)


def is_machine_fault(error: Exception) -> bool:
    """Only these few, as FFmpeg also reports bad data with the system's error numbers."""
    return getattr(error, "errno", None) in {
        errno.ENOSPC,
        errno.EDQUOT,
        errno.EROFS,
        errno.EMFILE,
        errno.ENFILE,
    }


class UnusableMedia(Exception):
    """The file itself is at fault, so trying again will not help. The message is for the admin."""
