"""The words of each video's id, title and description, for search. Triggers keep them up to date.

They have a table of their own, since every round rewrites every video's row. SQLite drops a table's triggers
when a migration rebuilds it, so such a migration of the videos must make them again.
"""

from django.db import migrations

CHANGED = "OLD.external_id <> NEW.external_id OR OLD.title <> NEW.title OR OLD.description <> NEW.description"
TEXT = "{0}.external_id || ' ' || {0}.title || ' ' || substr({0}.description, 1, 5000)"
NEW, OLD = TEXT.format("NEW"), TEXT.format("OLD")

ADD = f"INSERT INTO video_text (rowid, words) VALUES (NEW.id, {NEW});"
DROP = f"INSERT INTO video_text (video_text, rowid, words) VALUES ('delete', OLD.id, {OLD});"
SQLITE = [
    "CREATE VIRTUAL TABLE video_text USING fts5"
    " (words, content='', columnsize=0, detail=none, tokenize='unicode61 remove_diacritics 0')",
    f"INSERT INTO video_text (rowid, words) SELECT id, {NEW} FROM annotation_video AS NEW",
    f"CREATE TRIGGER video_text_insert AFTER INSERT ON annotation_video BEGIN {ADD} END",
    f"CREATE TRIGGER video_text_delete AFTER DELETE ON annotation_video BEGIN {DROP} END",
    "CREATE TRIGGER video_text_update AFTER UPDATE OF external_id, title, description ON annotation_video"
    f" WHEN {CHANGED} BEGIN {DROP} {ADD} END",
]

# Punctuation goes first, or the parser would keep "clips/cat.mp4" as one word.
WORDS = "strip(to_tsvector('simple', regexp_replace(left({}, 20000), '[[:punct:]]', ' ', 'g')))"


def _trigger(event, options, statement):
    name = f"video_text_{event.split()[0].lower()}"
    return [
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN {statement}; RETURN NULL; END$$",
        f"CREATE TRIGGER {name} AFTER {event} ON annotation_video {options} EXECUTE FUNCTION {name}()",
    ]


POSTGRESQL = [
    "CREATE TABLE video_text (rowid bigint PRIMARY KEY, words tsvector NOT NULL)",
    f"INSERT INTO video_text SELECT id, {WORDS.format(TEXT.format('video'))} FROM annotation_video AS video",
    "CREATE INDEX video_text_words ON video_text USING gin (words)",
    *_trigger(
        "INSERT",
        "REFERENCING NEW TABLE AS added FOR EACH STATEMENT",
        f"INSERT INTO video_text SELECT id, {WORDS.format(TEXT.format('added'))} FROM added",
    ),
    *_trigger(
        "DELETE",
        "REFERENCING OLD TABLE AS gone FOR EACH STATEMENT",
        "DELETE FROM video_text WHERE rowid = ANY (ARRAY(SELECT id FROM gone))",
    ),
    *_trigger(
        "UPDATE OF external_id, title, description",
        f"FOR EACH ROW WHEN ({CHANGED})",
        f"UPDATE video_text SET words = {WORDS.format(NEW)} WHERE rowid = NEW.id",
    ),
    *_trigger("TRUNCATE", "FOR EACH STATEMENT", "TRUNCATE video_text"),
]


def create(apps, schema_editor):
    for statement in SQLITE if schema_editor.connection.vendor == "sqlite" else POSTGRESQL:
        schema_editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]
    operations = [migrations.RunPython(create)]
