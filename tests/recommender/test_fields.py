from recommender import fields


def test_numbers_go_in_bands_and_values_of_one_viewer_are_left_out():
    profiles = [{"age": str(20 + row % 40), "name": f"viewer {row}"} for row in range(80)]

    view = fields.profile_view(profiles)

    assert view.sum(axis=1).tolist() == [1] * 80
    assert len(set(view.indices)) == fields.NUMERIC_BANDS
    assert fields.profile_columns({"age": 21.5}, fields.band_edges(profiles)) == [view.indices[0]]


def test_captions_of_one_decade_share_a_word():
    words = fields.caption_words(["Heat (1995)", "Fargo (1996)", "Alien (1979)", ""])

    assert (words @ words.T).toarray()[0].tolist() == [3, 1, 0, 0]
