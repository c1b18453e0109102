"""Search, against bm25s and full scans."""

import json
import pickle

import bm25s
import numpy as np
import pytest
import textmill as tm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

pytestmark = pytest.mark.filterwarnings("ignore:.*HTML tags", "ignore:the text is mostly")

TOKENIZER = tm.Tokenizer()
WORDS = tm.Vectors(list("abcdez"), np.random.default_rng(1).normal(size=(6, 5)))
METHODS = [{}, {"method": "tfidf", "ngram_range": (1, 2)}, {"vectors": WORDS}]


@pytest.fixture(scope="module")
def docs(reviews):
    return reviews[::10]


@pytest.fixture(scope="module")
def queries(reviews):
    return [" ".join(text.split()[: 1 + at % 40]) for at, text in enumerate(reviews[5::100])]


def assert_best(found, scores, topn):
    """Close scores may swap places, so rows are checked through their scores."""
    for hits, row in zip(found, scores, strict=True):
        wanted = np.sort(row[row > 0])[::-1][:topn]
        np.testing.assert_allclose([score for _, score in hits], wanted, rtol=2e-5)
        np.testing.assert_allclose(row[[at for at, _ in hits]], wanted, rtol=2e-5)
        assert len(dict(hits)) == len(hits)


@pytest.mark.parametrize("options", [{}, {"k1": 0.9, "b": 0.4}], ids=str)
def test_bm25_equals_bm25s(docs, queries, options):
    peer, index = bm25s.BM25(method="lucene", **options), tm.Index(**options).fit(docs)
    peer.index(TOKENIZER.tokenize_batch(docs), show_progress=False)
    wanted = [peer.get_scores(tokens) for tokens in TOKENIZER.tokenize_batch(queries)]
    np.testing.assert_allclose([index.scores(query) for query in queries], wanted, rtol=2e-5)
    assert_best(index.search_batch(queries), wanted, 10)


def test_tfidf_equals_scikit_learn(docs, queries):
    peer = TfidfVectorizer(tokenizer=TOKENIZER.tokenize, token_pattern=None, lowercase=False)
    matrix = peer.fit_transform(docs)
    found = tm.Index(method="tfidf").fit(docs).search_batch(queries, 5)
    assert_best(found, cosine_similarity(peer.transform(queries), matrix), 5)


@pytest.mark.parametrize("method", ["bm25", "tfidf", "vectors"])
def test_nearest_others_equal_a_dense_matrix(docs, method):
    docs = [*docs[:700], docs[3].upper(), docs[5] + " Edited.", ""]
    words = (
        tm.Word2Vec(vector_size=24, epochs=5).fit(docs).vectors_ if method == "vectors" else None
    )
    rows = (
        words.document_vectors(docs) if words else tm.Vectorizer(weight=method).fit_transform(docs)
    )
    cosines = cosine_similarity(rows)
    np.fill_diagonal(cosines, 0)
    index = tm.Index(method=method, vectors=words).fit(docs)
    assert_best(index.nearest(3), cosines, 3)
    if not words:
        close = index.nearest(min_score=0.9)
        assert [[row for row, _ in hits] for hits in close[700:]] == [[3], [5], []]


texts = st.lists(st.sampled_from("aaaaabbbcdefghijz"), max_size=5).map(" ".join)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=150)
@given(
    st.lists(texts, min_size=30, max_size=90),
    texts,
    st.sampled_from(METHODS),
    st.integers(0, 20),
    st.sampled_from([None, 0.5]),
)
def test_hits_are_exactly_those_of_a_full_scan(docs, query, options, topn, least):
    index = tm.Index(**options).fit([*docs, "a"])
    scores = index.scores(query).tolist()
    wanted = [it for it in enumerate(scores) if it[1] != 0 and it[1] >= (least or -2)]
    wanted.sort(key=lambda hit: -hit[1])
    for _ in range(2):
        assert index.search(query, topn, min_score=least) == wanted[:topn]


def test_a_term_in_half_of_the_documents_counts():
    index = tm.Index().fit(["red fox", "old owl"])
    assert index.scores("fox")[0] > 0 == index.scores("fox")[1]
    assert index.search(["fox"]) == index.search("FOX") == [(0, index.scores("fox")[0])]
    assert index.search("cat") == index.search("") == [] == index.search_batch([])


def test_vectors_match_words_that_no_document_has():
    words = tm.Vectors(["fox", "vixen", "owl"], [[1, 0], [1, 0.1], [0, 1]])
    assert [row for row, _ in tm.Index(vectors=words).fit(["owl", "?", "fox"]).search("Vixen")] == [
        2,
        0,
    ]


@pytest.mark.parametrize("options", METHODS, ids=["bm25", "tfidf", "vectors"])
def test_threads_and_saving_change_nothing(docs, queries, options, tmp_path):
    saved, answers = set(), set()
    for threads in (1, 2, 7):
        index = tm.Index(threads=threads, **options).fit(docs)
        index.save(tmp_path / "index.tm")
        saved.add((tmp_path / "index.tm").read_bytes())
        answers.add(repr(index.search_batch(queries)))
    loaded = tm.load(tmp_path / "index.tm")
    for copy in (loaded, pickle.loads(pickle.dumps(index)), clone(loaded).fit(docs)):
        answers.add(repr(copy.search_batch(queries)))
        assert copy.openings_ == index.openings_
    assert len(saved) == len(answers) == 1


def test_openings_are_short_plain_lines():
    docs = [" Two\tlines\nhere \x1b[2J", "word " * 50, "猫" * 99, ["ready", "tokens"], None]
    wanted = ["Two lines here [2J", "word " * 15 + "word...", "猫" * 80 + "...", "ready tokens", ""]
    assert tm.Index().fit(docs).openings_ == wanted


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "vectors"}, "go together"),
        ({"method": "tfidf", "vectors": WORDS}, "go together"),
        ({"method": "tfidf", "k1": 1}, "for the `method` bm25"),
        ({"vectors": WORDS, "ngram_range": (1, 2)}, "their own tokens"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        tm.Index(**options).fit(["a"])
    with pytest.raises(tm.NotFittedError):
        tm.Index().search("a")


def test_the_command_agrees(command, tmp_path):
    docs = ["red fox", "=old owl", "red red hen", "Red fox!"]
    (tmp_path / "in.txt").write_text("\n".join(docs))
    (tmp_path / "asked.txt").write_text("owl\n\nhen")
    lines = [f"{row}\t{it:.6f}\t{docs[row]}\n" for row, it in tm.Index().fit(docs).search("red")]
    assert command("search", "in.txt", "--query=red", "--save=index.tm") == "".join(lines)
    assert command("search", "--model=index.tm", "--query=red", "--topn=1") == lines[0]

    numbered = command("search", "in.txt", "--queries=asked.txt")
    assert [line.split("\t")[:2] for line in numbered.splitlines()] == [["0", "1"], ["2", "2"]]
    assert command("search", "--model=index.tm", "asked.txt") == numbered
    command("search", "--model=index.tm", "--query=owl", "-o", "hits.csv")
    assert (tmp_path / "hits.csv").read_text().endswith(",'=old owl\n")
    command("search", "--model=index.tm", "--nearest", "--min-score=0.99", "-o", "hits.jsonl")
    first, _ = map(json.loads, (tmp_path / "hits.jsonl").read_text().splitlines())
    assert first == {"query": 0, "row": 3, "score": 1, "text": "Red fox!"}


def test_vectors_that_split_sentences_are_refused():
    trainer = tm.Word2Vec(tokenizer=tm.Tokenizer(sentences=True), min_count=1)
    with pytest.raises(ValueError, match="split documents into sentences"):
        tm.Index(vectors=trainer.fit(["Red fox. Old owl."]).vectors_).fit(["Red fox. Old owl."])


@pytest.mark.parametrize("method", ["bm25", "tfidf"])
def test_every_copy_scores_exactly_one(method):
    docs = [
        " ".join(f"w{it}" for it in row)
        for row in np.random.default_rng(1).integers(500, size=(200, 12))
    ]
    found = tm.Index(method=method).fit(docs * 2).nearest(min_score=1)
    assert found == [[((row + 200) % 400, 1.0)] for row in range(400)]
