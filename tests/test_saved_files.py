"""Lists, labels, vectors and ratings as people save them, and documents as they hand them over."""

import pickle

import numpy as np
import pytest
import textmill as tm
from test_command_files import fails

VECTORS = "café 0.1 0.2\nplot 0.5 -0.1\nfilm 0.3 0.3\nfine 0.9 0.1\n"
PAIRS = "café,plot,1.5\nfilm,plot,7.25\nfine,film,3.1\n"


def save(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        "red\rfox\r",
        "red\t5\n \n\t\nfox\t3\n",
        "red;5\r\nfox;3\r\n",
        '"red","5"\n"fox","3"\n',
        '"red"\t"5"\n"fox"\t"3"\n',
        "My words\n\ntoken,count\nred,5\nfox,3\n",
        "id\ttoken\n0\tred\n1\tfox\n",
    ],
)
def test_a_vocabulary_survives_a_spreadsheet(command, tmp_path, text):
    save(tmp_path, "v.txt", text)
    save(tmp_path, "in.txt", "fox red")
    assert command("encode", "in.txt", "--vocabulary=v.txt") == "3 2\n"


def test_a_vocabulary_is_not_shifted_by_a_guess(command, tmp_path):
    save(tmp_path, "in.txt", "2,500 1,000")
    save(tmp_path, "v.txt", "1,000\n2,500\n")
    assert command("encode", "in.txt", "--vocabulary=v.txt") == "3 2\n"
    for first in ("Words", "hen\tn/a"):
        path = save(tmp_path, "v.txt", first + "\nred\t5\nfox\t3\n")
        with pytest.raises(ValueError, match=r"line 1: .* lacks the number"):
            tm.Encoder(vocabulary=path).fit(["red"])


def test_lists_and_vectors_may_end_their_lines_in_cr(command, tmp_path):
    save(tmp_path, "in.txt", "a red fox\rthe hen")
    save(tmp_path, "stop.txt", "a\rthe\r")
    assert command("tokenize", "in.txt", "--stop-words=stop.txt") == "red fox\nhen\n"
    for header in ("", "4 2\n"):
        vectors = tm.Vectors.load(save(tmp_path, "v.txt", (header + VECTORS).replace("\n", "\r")))
        assert len(vectors) == 4 and vectors["fine"] == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize(
    "text",
    [
        PAIRS.replace("\n", "\r"),
        PAIRS.replace("é", "e\u0301"),
        "sep=,\nfirst,second,score\n" + PAIRS,
        "Ratings of word pairs\n\nWords,,Values\nfirst,second,score\n" + PAIRS,
        PAIRS.replace(",", "\xa0"),
    ],
)
def test_ratings_read_the_same_however_they_were_saved(command, tmp_path, text):
    save(tmp_path, "v.txt", VECTORS)
    save(tmp_path, "p.csv", PAIRS)
    wanted = command("evaluate", "v.txt", "p.csv")
    save(tmp_path, "p.csv", text)
    assert command("evaluate", "v.txt", "p.csv") == wanted


def test_ratings_that_do_not_fit_are_refused(tmp_path):
    save(tmp_path, "v.txt", VECTORS)
    save(tmp_path, "p.csv", PAIRS.replace("\n", ",note\n"))
    assert "two words and then their rating" in fails(tmp_path, "evaluate v.txt p.csv")
    save(tmp_path, "p.csv", "plot,fine,1.5x\n" + PAIRS)
    assert "line 1" in fails(tmp_path, "evaluate v.txt p.csv")


def test_labels_that_look_alike_are_one_class_or_pointed_out(tmp_path):
    path = save(tmp_path, "a.csv", "text,label\na,café\nb,cafe\u0301\nc,bar\nd,Bar.\n")
    with pytest.warns(Warning, match='"Bar." and "bar" are two classes'):
        model = tm.Classifier().fit(tm.read(path, column="text"), "label")
    assert model.classes_.tolist() == ["Bar.", "bar", "café"]


@pytest.mark.parametrize("kind", [tm.Encoder, tm.Vectorizer, tm.Classifier, tm.Index])
def test_a_generator_gives_the_same_model_as_a_list(kind):
    docs, labels = ["red fox", None, "red hen", "old owl"], [0, 0, 1, 1]
    once, again = (kind().fit(it, labels) for it in ((doc for doc in docs), docs))
    assert pickle.dumps(once) == pickle.dumps(again)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("labels", [[0, 1], [0, 0]])
def test_naive_bayes_without_smoothing_stays_finite(labels):
    model = tm.Classifier(method="naive-bayes", alpha=0).fit(["red fox", "old owl"], labels)
    np.testing.assert_allclose(model.predict_proba(["red owl", "", "cat"]).sum(1), 1)
