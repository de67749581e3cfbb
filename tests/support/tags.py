from annotation.models.tags import VideoTag


def tags_of(campaign, video_id):
    """The tags that a video has now, sorted."""
    rows = VideoTag.objects.filter(video__campaign=campaign, video__external_id=video_id)
    return sorted(rows.values_list("tag__name", flat=True))


def names(annotation):
    """The tags of an annotation as the API gives it."""
    return [tag["name"] for tag in annotation["tags"]]


# Each row is one tag, and no two rows are the same one.
SPELLINGS = [
    ["Cat", "cat ", "ＣＡＴ", "\tc\u00adat\u200b"],
    ["ice cream", "Ice  Cream", "ice\u00a0cream", "ice\u3000cream"],
    ["café", "cafe\u0301", "CAFÉ"],
    ["cafe"],
    ["Straße", "STRASSE", "STRAẞE"],
    ["οδός", "ΟΔΌΣ"],
    ["Кошка", "КОШКА"],
    ["ガイド", "ｶﾞｲﾄﾞ", "カ\u3099イト\u3099"],
    ["カイト"],
    ["한글", "\u1112\u1161\u11ab\u1100\u1173\u11af"],
    ["لا", "\ufefb"],
    ["\u095e\u093f\u0932\u094d\u092e", "\u092b\u093c\u093f\u0932\u094d\u092e"],
    ["sık"],
    ["sik"],
    ["👩\u200d🍳"],
    ["👩🍳"],
]
