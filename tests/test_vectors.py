"""Word vectors, against gensim where it has the same job."""

import gc
import json
import pickle

import numpy as np
import pytest
import textmill as tm
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

DOCS = ["The red fox ran far", "A blue hen sat still"] * 40


@pytest.fixture(scope="module")
def wiki(data):
    return tm.Word2Vec().fit(tm.read(data / "wiki-17m.txt")).vectors_


@pytest.fixture(scope="module")
def theirs(wiki):
    vectors = KeyedVectors(wiki.vector_size)
    vectors.add_vectors(list(wiki), wiki.matrix.copy())
    return vectors


def assert_same_hits(found, expected):
    assert [word for word, _ in found] == [word for word, _ in expected]
    assert_allclose([score for _, score in found], [score for _, score in expected], atol=1e-5)


def test_the_defaults_learn_wikipedia(wiki, data):
    assert "queen" in dict(wiki.most_similar(["King", "woman"], "man", topn=3))
    analogies = wiki.evaluate(data / "eval/questions-words.txt", restrict_vocab=30_000)
    pairs = [
        wiki.evaluate(data / "eval" / it)
        for it in ("wordsim353.tsv", "simlex999.txt", "men3000.txt")
    ]
    assert np.mean([it["score"] for it in [analogies, *pairs]]) > 0.51


@pytest.mark.parametrize(
    "trainer", [tm.Word2Vec(), tm.Word2Vec(method="cbow"), tm.GloVe()], ids=repr
)
def test_the_defaults_learn_a_novel(data, wiki, trainer):
    novel = trainer.fit(tm.read(data / "timemachine.txt", documents="paragraph")).vectors_
    words = [word for word in novel if word in wiki]
    nearest = [tm.Vectors(words, it[words]).most_similar_batch(words) for it in (novel, wiki)]
    shared = [len(dict(a).keys() & dict(b).keys()) for a, b in zip(*nearest, strict=True)]
    by_chance = 10 * 10 / len(words)
    assert np.mean(shared) > 4 * by_chance


@pytest.mark.filterwarnings("ignore:.*init_sims")
def test_neighbours_equal_gensims(wiki, theirs):
    positives = [[word, "woman"] for word in list(wiki)[100:3000:100]]
    negatives = [["man"]] * len(positives)
    for method, ask in [("add", theirs.most_similar), ("mul", theirs.most_similar_cosmul)]:
        batch = wiki.most_similar_batch(positives, negatives, method=method)
        for positive, hits in zip(positives, batch, strict=True):
            assert hits == wiki.most_similar(positive, "man", method=method)
            assert_same_hits(hits, ask(positive, ["man"]))
    limited = {"topn": 20, "restrict_vocab": 999}
    assert_same_hits(
        wiki.most_similar(wiki["cat"], **limited), theirs.most_similar(theirs["cat"], **limited)
    )
    assert wiki.similarity("cat", "dog") == pytest.approx(theirs.similarity("cat", "dog"), abs=1e-6)
    meals = ["breakfast", "lunch", "tuesday", "dinner"]
    assert wiki.doesnt_match(meals) == theirs.doesnt_match(meals) == "tuesday"


def test_scores_equal_gensims(wiki, theirs, data):
    path = data / "eval/questions-words.txt"
    score, sections = theirs.evaluate_word_analogies(path, restrict_vocab=10_000)
    found = wiki.evaluate(path, restrict_vocab=10_000)
    assert found["score"] == pytest.approx(score) and found["total"] == 19_544
    assert [it["correct"] for it in found["sections"]] == [
        len(it["correct"]) for it in sections[:-1]
    ]
    for name in ("wordsim353.tsv", "simlex999.txt", "men3000.txt"):
        pearson, spearman, missing = theirs.evaluate_word_pairs(data / "eval" / name)
        found = wiki.evaluate(data / "eval" / name)
        expected = [pearson[0], spearman[0], 1 - missing / 100]
        assert_allclose([found["pearson"], found["score"], found["coverage"]], expected, atol=1e-5)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.glove", "v.vec.gz", "v.bin.gz"])
def test_files_go_to_gensim_and_back(tmp_path, name):
    keys, path = ["the", "Été", "猫", "a\xa0b", "2010"], tmp_path / name
    matrix = np.random.default_rng(1).normal(size=(5, 7)).astype(np.float32)
    tm.Vectors(keys, matrix).save(path)
    is_binary, is_bare = ".bin" in name, ".glove" in name
    read = KeyedVectors.load_word2vec_format(path, binary=is_binary, no_header=is_bare)
    assert read.index_to_key == keys and np.array_equal(read.vectors, matrix)
    read.save_word2vec_format(str(path), binary=is_binary, write_header=not is_bare)
    back = tm.Vectors.load(path)
    assert list(back) == keys and np.array_equal(back.matrix, matrix)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("test_glove.txt", {"no_header": True}),
        ("lee_fasttext.vec", {}),
        ("word2vec_pre_kv_c", {}),
        ("euclidean_vectors.bin", {"binary": True}),
    ],
)
def test_files_of_the_original_programs(name, options):
    expected = KeyedVectors.load_word2vec_format(datapath(name), **options)
    found = tm.Vectors.load(datapath(name))
    assert list(found) == expected.index_to_key and np.array_equal(found.matrix, expected.vectors)


def test_a_fasttext_model_is_refused():
    with pytest.raises(ValueError, match=r"\.vec"):
        tm.Vectors.load(datapath("lee_fasttext_new.bin"))


def test_only_trained_vectors_normalise_a_query(tmp_path):
    trained = tm.Word2Vec(vector_size=4).fit(DOCS).vectors_
    for name in ("v.tm", "v.bin"):
        trained.save(tmp_path / name)
    for vectors in (trained, tm.load(tmp_path / "v.tm"), pickle.loads(pickle.dumps(trained))):
        assert np.array_equal(vectors[["FOX", "hen"]], trained[["fox", "hen"]])
    imported = tm.Vectors.load(tmp_path / "v.bin")
    assert "FOX" not in imported and "fox" in imported
    for use in (lambda: imported["FOX"], lambda: trained.most_similar("foxx")):
        with pytest.raises(KeyError, match='did you mean "fox"'):
            use()


def test_the_matrix_is_read_only_and_outlives_its_file(tmp_path):
    tm.Vectors(["a"], [[1, 2]]).save(tmp_path / "v.tm")
    matrix = tm.load(tmp_path / "v.tm").matrix
    gc.collect()
    tm.Vectors(["b"], [[3]]).save(tmp_path / "v.tm")
    assert matrix.tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="WRITEABLE"):
        matrix.flags.writeable = True


def test_a_matrix_for_an_encoder():
    keys = ["Paris", "PARIS", "Cat", "cat", "<pad>"]
    vectors = tm.Vectors(keys, 3 * np.random.default_rng(1).normal(size=(5, 400)))
    vocab = tm.Encoder(order="first").fit(["paris cat owl"]).vocab_
    matrix, found = vectors.matrix_for(vocab)
    assert (matrix.dtype, found.tolist()) == (np.float32, [False, False, True, True, False])
    assert not matrix[0].any() and np.array_equal(matrix[2:4], vectors[["Paris", "cat"]])
    assert_allclose(matrix[[1, 4]].std(axis=1), 3, rtol=0.1)
    assert np.array_equal(matrix[4], vectors.matrix_for(tm.Encoder().fit(["owl"]).vocab_)[0][2])
    assert not np.array_equal(matrix[4], vectors.matrix_for(vocab, seed=2)[0][4])


def test_document_vectors():
    vectors, docs = tm.Vectors(["The", "cat"], [[1, 0], [0, 1]]), ["the the cat", "The owl", None]
    assert_allclose(vectors.document_vectors(docs), [[2 / 3, 1 / 3], [1, 0], [0, 0]], rtol=1e-6)
    weights = np.array([2, 1]) * (1 + np.log(4 / np.array([3, 2])))
    assert_allclose(vectors.document_vectors(docs, "idf")[0], weights / weights.sum(), rtol=1e-6)
    assert vectors.summary_.unknown_tokens == 1


@pytest.mark.parametrize("trainer", [tm.Word2Vec(vector_size=8), tm.GloVe(vector_size=8)], ids=repr)
def test_trainers_are_estimators(trainer):
    model = make_pipeline(clone(trainer), LogisticRegression()).fit(DOCS, [0, 1] * 40)
    assert pickle.loads(pickle.dumps(model)).predict(DOCS[:2]).tolist() == [0, 1]
    once = clone(trainer).fit(iter(DOCS))
    assert np.array_equal(once.vectors_.matrix, model[0].vectors_.matrix)
    assert len(once.losses_) == once.options_["epochs"]


def test_the_command_from_text_to_neighbours(command, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(DOCS))
    command("embed", "in.txt", "--method", "cbow", "--vector-size", 8, "-o", "v.tm")
    vectors = tm.Word2Vec(method="cbow", vector_size=8).fit(DOCS).vectors_
    assert np.array_equal(tm.load(tmp_path / "v.tm").matrix, vectors.matrix)

    printed = command("similar", "v.tm", "Fox", "ran", "--negative", "hen", "--topn", 3)
    hits = [(word, float(score)) for word, score in map(str.split, printed.splitlines())]
    assert_same_hits(hits, vectors.most_similar(["fox", "ran"], "hen", 3))
    assert command("similar", "v.tm", "red", "fox", "hen", "ran", "--odd-one-out") == "hen\n"

    command("convert", "v.tm", "-o", "p.tsv", "--limit", 4)
    assert np.array_equal(np.loadtxt(tmp_path / "p.tsv", np.float32), vectors.matrix[:4])
    assert (tmp_path / "p.metadata.tsv").read_text().split() == list(vectors)[:4]

    command("embed", "in.txt", "--model", "v.tm", "--weight", "idf", "-o", "docs.npy")
    assert np.array_equal(np.load(tmp_path / "docs.npy"), vectors.document_vectors(DOCS, "idf"))
    command("vocab", "in.txt", "--save", "e.tm")
    command("convert", "v.tm", "--encoder", "e.tm", "-o", "m.npy")
    expected, _ = vectors.matrix_for(tm.load(tmp_path / "e.tm").vocab_)
    assert np.array_equal(np.load(tmp_path / "m.npy"), expected)

    (tmp_path / "r.csv").write_text("Word 1;Word 2;Rating\nRed;fox;9,5\nred;hen;1\nred;owl;5\n")
    scores = json.loads(command("evaluate", "v.tm", "r.csv", "--json"))["r.csv"]
    assert (scores["score"], scores["covered"], scores["total"]) == (pytest.approx(1), 2, 3)
