import itertools

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import textmill as tm
from numpy.testing import assert_allclose
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction import text

DOCS = ["red fox red hen", "", "red old owl", "fox"]
COUNTS = np.array([[1, 1, 0, 0, 2], [0, 0, 0, 0, 0], [0, 0, 1, 1, 1], [1, 0, 0, 0, 0]])
SPLIT = tm.Tokenizer(unit="whitespace")


def dense(docs=DOCS, **options):
    return tm.Vectorizer(order="bytes", **options).fit_transform(docs).toarray()


def test_counts_are_whole_and_unscaled():
    assert dense(weight="count").dtype == np.int64
    assert np.array_equal(dense(weight="count"), COUNTS)
    assert np.array_equal(dense(weight="binary"), COUNTS > 0)


@pytest.mark.parametrize(
    ("tf", "idf", "norm"),
    list(itertools.product(["raw", "length", "log"], ["smooth", "textbook"], ["l1", "l2", None])),
)
def test_tfidf_follows_its_formulas(tf, idf, norm):
    df = (COUNTS > 0).sum(axis=0)
    expected = {
        "raw": COUNTS,
        "length": COUNTS / np.maximum(COUNTS.sum(axis=1, keepdims=True), 1),
        "log": (COUNTS > 0) + np.log(np.maximum(COUNTS, 1)),
    }[tf] * {"smooth": 1 + np.log(5 / (df + 1)), "textbook": np.log(4 / df)}[idf]
    if norm:
        sizes = np.linalg.norm(expected, int(norm[1]), axis=1, keepdims=True)
        expected /= np.where(sizes == 0, 1, sizes)
    assert_allclose(dense(tf=tf, idf=idf, norm=norm), expected, rtol=1e-14)


def test_bm25():
    df, lengths = (COUNTS > 0).sum(axis=0), COUNTS.sum(axis=1, keepdims=True)
    damping = 1.2 * (0.5 + 0.5 * lengths / lengths.mean())
    expected = np.log(1 + (4 - df + 0.5) / (df + 0.5)) * COUNTS / (COUNTS + damping)
    assert_allclose(dense(weight="bm25", k1=1.2, b=0.5), expected, rtol=1e-14)
    fox = dense(["red fox", "old owl"], weight="bm25")[:, 0]
    assert fox[0] > 0 and fox[1] == 0


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 3), "min_df": 2, "max_df": 0.5},
        {"analyzer": "char_wb", "ngram_range": (2, 4)},
    ],
)
def test_equals_scikit_learn_on_the_same_tokens(reviews, options):
    docs = [" ".join(tokens) for tokens in tm.Tokenizer().tokenize_batch(reviews[::25])]
    docs = [doc for doc in docs if doc.isascii()]
    pattern = {} if "analyzer" in options else {"token_pattern": r"\S+"}
    theirs = text.TfidfVectorizer(**options, **pattern).fit(docs[100:])
    ours = tm.Vectorizer(tokenizer=SPLIT, order="bytes", **options).fit(docs[100:])
    assert np.array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    assert_allclose(ours.idf_, theirs.idf_, rtol=1e-14)
    assert abs(ours.transform(docs) - theirs.transform(docs)).max() < 1e-14


def test_hashing_with_idf_equals_scikit_learn():
    counts = text.HashingVectorizer(n_features=4, alternate_sign=False, norm=None).transform(DOCS)
    expected = text.TfidfTransformer().fit_transform(counts).toarray()
    assert_allclose(tm.Vectorizer(n_features=4).fit_transform(DOCS).toarray(), expected)


def test_character_ngrams_keep_marks_with_their_letters():
    for analyzer, expected in {
        "char": ["किता", "ताब"],
        "char_wb": [" कि", "किता", "ताब", "ब "],
    }.items():
        vectorizer = tm.Vectorizer(analyzer=analyzer, ngram_range=(2, 2), order="first")
        assert vectorizer.fit(["किताब"]).vocab_.tokens == expected


def test_a_fixed_vocabulary_is_normalised_like_the_text():
    vectorizer = tm.Vectorizer(vocabulary=["NASA", "Mars"], weight="count")
    counts = vectorizer.transform(["NASA visits Mars", ["NASA", "mars"]])
    assert counts.toarray().tolist() == [[1, 1], [1, 1]]
    assert vectorizer.get_feature_names_out().tolist() == ["NASA", "Mars"]
    with pytest.warns(UserWarning, match='never match 2 .* "C\\+\\+"'):
        counts = vectorizer.set_params(vocabulary=["C++", "New York"]).fit_transform(["c new york"])
    assert counts.nnz == 0


@pytest.mark.parametrize(
    ("docs", "options", "cause"),
    [
        (["ab", "c"], {"analyzer": "char", "ngram_range": (3, 3)}, "shorter than 3 characters"),
        (["a"], {"tokenizer": tm.Tokenizer(stop_words=["a"])}, "stop_words"),
        (["!"], {}, "no text holds a token"),
        ([], {}, "no documents"),
        (DOCS, {"min_df": 4}, "no term is left"),
        (DOCS, {"dtype": "int32"}, "not whole numbers"),
        (DOCS, {"n_features": 10**9}, "`n_features` must be"),
        (DOCS, {"weight": "bm25", "tf": "log"}, "`tf` is for"),
    ],
)
def test_failures_name_their_cause(docs, options, cause):
    with pytest.raises(ValueError, match=cause):
        tm.Vectorizer(**options).fit(docs)


def test_the_matrix_is_one_that_scipy_accepts():
    matrix = tm.Vectorizer(dtype=np.float32).fit_transform(DOCS)
    matrix.check_format(full_check=True)
    rebuilt = scipy.sparse.csr_matrix((matrix.data, matrix.indices, matrix.indptr), matrix.shape)
    assert rebuilt.has_canonical_format and vars(rebuilt).keys() == vars(matrix).keys()
    matrix.data *= 2
    matrix.eliminate_zeros()
    assert_allclose((matrix @ matrix.T).diagonal(), [4, 0, 4, 4], rtol=1e-6)


@pytest.mark.parametrize("weight", ["tfidf", "count"])
def test_the_command_writes_what_others_load(command, tmp_path, weight):
    (tmp_path / "in.txt").write_text("\n".join(DOCS))
    readers = {
        "x.npz": scipy.sparse.load_npz,
        "x.mtx": scipy.io.mmread,
        "x.svm": lambda path: load_svmlight_file(path, zero_based=False)[0],
    }
    for name, read in readers.items():
        command("vectorize", "in.txt", "--order", "bytes", "--weight", weight, "-o", name)
        assert np.array_equal(read(tmp_path / name).toarray(), dense(weight=weight))


def test_the_command_gives_the_same_bytes_at_any_thread_count(data, command, tmp_path):
    source = [data / "labelled/newsgroups-test.jsonl", "--column", "text"]
    for verb, output in [("vectorize", "x.npz"), ("encode", "x.txt"), ("tokenize", "x.jsonl")]:
        results = set()
        for threads in (1, 2, 7):
            command(verb, *source, "-o", output, "--save", "m.tm", "--threads", threads)
            results.add(((tmp_path / output).read_bytes(), (tmp_path / "m.tm").read_bytes()))
        assert len(results) == 1


def test_hashing_learns_phrases():
    tokenizer = tm.Tokenizer(phrases=True, phrase_min_count=1, phrase_threshold=0.1)
    vectorizer = tm.Vectorizer(tokenizer=tokenizer, n_features=1 << 20, weight="count")
    with pytest.raises(tm.NotFittedError):
        vectorizer.transform(["new york"])
    assert vectorizer.fit_transform(["new york"] * 5).sum() == 5
    assert vectorizer.transform(["new york", "york new"]).sum(1).tolist() == [[1], [2]]
