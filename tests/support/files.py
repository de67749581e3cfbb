"""Small folders of tables, and a campaign's data in a form that is easy to compare."""

import numpy as np

from annotation.models.catalogue import Record
from annotation.models.tags import VideoTag
from annotation.services.imports import importing, sources
from annotation.tables.options import Options

VIDEOS = "video_id,title,duration\n007,Bond,60\nNA,Namibia,120\n7,Seven,30\n"
RECORDS = "user_id,video_id,watched\nann,007,1\nann,NA,0\nbob,007,0\n"


def write_files(folder, **files):
    """videos_csv="..." is videos.csv; a dict of arrays is an .npz."""
    folder.mkdir(parents=True, exist_ok=True)
    for key, content in files.items():
        path = folder / ".".join(key.rsplit("_", 1))
        if isinstance(content, dict):
            np.savez(path, **content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def import_paths(name, *paths, dry_run=False, **options):
    return importing.import_into(name, sources.from_paths(paths), Options(**options), dry_run=dry_run)


def records_of(campaign):
    records = Record.objects.filter(video__campaign=campaign)
    return set(records.values_list("viewer__external_id", "video__external_id", "watched"))


def tags_of(campaign):
    tags = VideoTag.objects.filter(video__campaign=campaign)
    return set(tags.values_list("video__external_id", "tag__name", "source"))
