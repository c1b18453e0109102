"""textmill.sklearn against scikit-learn itself."""

import copy
import inspect
import io
import pickle
import sys
import warnings
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.feature_extraction import text as theirs
from sklearn.utils.estimator_checks import parametrize_with_checks
from textmill import sklearn as ours

MULTILINGUAL = [
    "The Café's naïve façade: it costs $3.50, x² or ½ of snake_case™!",
    "Мост через реку. МОСТ и мост — «ёлка», за́мок",
    "ΟΔΟΣ ΟΔΟΣ.Α ΣΟΦΟΣ' Σ İstanbul ISPARTA Straße ǅemal ﬁn",
    "किताब मेज़ पर है। தமிழ் மொழி ภาษาไทย 猫が寝る。한국어 ＡＢＣ",
    "tabs\tand  spaces\n\nand\u00a0\u2003more\x1c\x1d cre\u0300me ¨a \0 zero 😀😀",
    "",
    "a",
    "the cat and the mост and the Café",
]
ANALYSES = [
    {},
    {"lowercase": False},
    {"ngram_range": (1, 3), "stop_words": "english"},
    {"ngram_range": (2, 2), "strip_accents": "unicode", "binary": True},
    {"strip_accents": "ascii", "stop_words": ["the", "and"]},
    {"analyzer": "char", "ngram_range": (1, 3)},
    {"analyzer": "char", "ngram_range": (2, 2), "strip_accents": "unicode"},
    {"analyzer": "char_wb", "ngram_range": (3, 5)},
    {"analyzer": "char_wb", "ngram_range": (1, 2), "strip_accents": "ascii", "lowercase": False},
    {"token_pattern": r"\w{1,}"},
    {"token_pattern": r"\b[a-z]{3,}\b"},
    {"token_pattern": r"[^\s,]+"},
    {"token_pattern": r"[^.]+", "ngram_range": (1, 2)},
    {"token_pattern": r"\b[\w']+\b"},
    {"token_pattern": r"(?<=\s)(\w)\w*(?!')", "ngram_range": (1, 2)},
    {"tokenizer": lambda doc: doc.split(" "), "token_pattern": None, "ngram_range": (1, 2)},
    {"preprocessor": str.swapcase},
    {"strip_accents": str.title, "analyzer": "char_wb"},
    {"analyzer": lambda doc: (word[:2] for word in doc.split())},
    {"ngram_range": (0, 1)},
]
WEIGHTS = [
    ("CountVectorizer", {"dtype": np.uint16, "min_df": 2, "max_df": 0.9}),
    ("CountVectorizer", {"vocabulary": {"the": 1, "café": 0, "no such": 2}}),
    ("TfidfVectorizer", {"norm": "l1", "sublinear_tf": True, "smooth_idf": False}),
    ("TfidfVectorizer", {"norm": None, "use_idf": False, "dtype": np.float32}),
    ("TfidfVectorizer", {"dtype": np.float32, "vocabulary": ["the", "and", "zzz"]}),
    ("TfidfVectorizer", {"dtype": np.int64, "min_df": 0.2}),
    ("HashingVectorizer", {"n_features": 7, "norm": None, "dtype": np.int32}),
    ("HashingVectorizer", {"n_features": 2**31 - 1, "alternate_sign": False, "norm": "l1"}),
    ("HashingVectorizer", {"n_features": 5, "binary": True, "dtype": np.float32}),
]
NAMES = ["CountVectorizer", "TfidfVectorizer", "HashingVectorizer"]


@contextmanager
def engine_only():
    """Fails if the work falls back on scikit-learn, which would make any comparison pass."""
    count = theirs.CountVectorizer._count_vocab

    def count_nothing(self, docs, fixed_vocab):
        assert len(docs) == 0, "scikit-learn did the work"
        return count(self, docs, fixed_vocab)

    with (
        mock.patch.object(theirs.CountVectorizer, "_count_vocab", count_nothing),
        mock.patch.object(theirs.HashingVectorizer, "transform", side_effect=AssertionError),
    ):
        yield


def assert_same(found, expected):
    assert isinstance(found, type(expected))
    if scipy.sparse.issparse(expected):
        found, expected = found.sorted_indices(), expected.sorted_indices()
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert np.array_equal(found.indptr, expected.indptr)
        assert np.array_equal(found.indices, expected.indices)
        assert_same(found.data, expected.data)
    elif isinstance(expected, np.ndarray) and expected.dtype.kind == "f":
        assert found.dtype == expected.dtype
        assert_allclose(found, expected, rtol=1e-5 if expected.dtype == np.float32 else 1e-13)
    elif isinstance(expected, np.ndarray):
        assert found.dtype == expected.dtype and np.array_equal(found, expected)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        assert found == expected


def outcome(use, module):
    """The result or the error, and the distinct warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = use(module)
        except AssertionError:
            raise
        except Exception as error:
            result = (type(error), str(error))
    return [result, {str(each.message) for each in caught if each.category is UserWarning}]


def compare(name, options, docs, unseen):
    def use(module):
        vectorizer = getattr(module, name)(**options)
        results = [vectorizer.fit_transform(docs), vectorizer.transform(unseen)]
        if name != "HashingVectorizer":
            results += [vectorizer.get_feature_names_out(), vectorizer.vocabulary_]
            results += [vectorizer.fixed_vocabulary_, getattr(vectorizer, "idf_", None)]
        return results

    expected = outcome(use, theirs)
    if isinstance(expected[0], tuple):
        return assert_same(outcome(use, ours), expected)
    with engine_only():
        return assert_same(outcome(use, ours), expected)


GRID = [(name, options) for name in NAMES for options in ANALYSES] + WEIGHTS


@pytest.mark.parametrize(("name", "options"), GRID)
def test_multilingual_text(name, options):
    compare(name, options, MULTILINGUAL, [doc[3:] for doc in MULTILINGUAL])


@pytest.mark.parametrize(("name", "options"), [it for it in GRID if it[0] == NAMES[1]] + WEIGHTS)
def test_reviews(reviews, name, options):
    compare(name, options, reviews[::60], reviews[1::600])


def test_all_training_reviews(reviews):
    compare("TfidfVectorizer", {}, reviews, reviews[:100])


def test_wikipedia_and_japanese(data):
    for name in ("wiki-raw.txt", "ja/aozora.txt"):
        with (data / name).open(encoding="utf-8") as file:
            docs = [line for line in file.readlines(3_000_000) if not line.isascii()][:1500]
        compare("TfidfVectorizer", {"strip_accents": "unicode"}, docs, docs[:9])
        compare("CountVectorizer", {"analyzer": "char", "ngram_range": (2, 2)}, docs, docs[:9])


@pytest.mark.parametrize("strip_accents", [None, "unicode", "ascii"])
def test_every_character(strip_accents):
    codes = [*range(0xD800), *range(0xE000, 0x20100), *range(0x2F800, 0x34000), sys.maxunicode]
    docs = [" ".join(f"{chr(code)}{code}" for code in codes[at::50]) for at in range(50)]
    compare("CountVectorizer", {"strip_accents": strip_accents}, docs, docs[:1])


@given(
    st.lists(st.text("aAbΣσİ_1 .':^\t\n\xa0é\u0301\u0345\u00ad™¨", max_size=25), max_size=5),
    st.sampled_from(ANALYSES),
)
def test_generated_text(docs, options):
    compare("TfidfVectorizer", options, docs, [*docs, "ab"])


def test_max_features_differs_only_in_ties(reviews):
    for binary in (False, True):
        counts = [m.CountVectorizer(max_features=300, binary=binary) for m in (ours, theirs)]
        totals = [np.sort(it.fit_transform(reviews[:500]).sum(axis=0).A1) for it in counts]
        assert np.array_equal(*totals)


def changed_after_fit(module):
    vectorizer = module.TfidfVectorizer(stop_words=["the"]).fit(MULTILINGUAL)
    results = [vectorizer.transform(MULTILINGUAL)]
    vectorizer.idf_[::2] *= 3
    vectorizer.stop_words.append("and")
    results.append(vectorizer.transform(MULTILINGUAL))
    results.append(vectorizer.set_params(lowercase=False, binary=True).transform(MULTILINGUAL))
    last = len(vectorizer.vocabulary_) - 1
    vectorizer.vocabulary_ = {term: last - at for term, at in vectorizer.vocabulary_.items()}
    results += [vectorizer.transform(MULTILINGUAL), vectorizer.get_feature_names_out()]
    return [*results, vectorizer.fit_transform(["new words"]), vectorizer.vocabulary_]


def vocabulary_edited_in_place(module):
    learned, given, assigned = (module.CountVectorizer() for _ in range(3))
    learned.fit(["aa bb"])
    given.set_params(vocabulary=["aa", "bb"]).fit(["aa"])
    assigned.vocabulary_ = {"aa": 0, "bb": 1}
    results = []
    for vectorizer in (learned, given, assigned, pickle.loads(pickle.dumps(given))):
        results.append(vectorizer.transform(["aa cc"]))
        vectorizer.vocabulary_["cc"] = vectorizer.vocabulary_.pop("bb")
        results += [vectorizer.transform(["aa cc"]), vectorizer.get_feature_names_out()]
        assert type(pickle.loads(pickle.dumps(vectorizer.vocabulary_))) is dict
    return results


def rebuilt_from_parts(module):
    fitted = module.TfidfVectorizer().fit(MULTILINGUAL)
    rebuilt = module.TfidfVectorizer(vocabulary=fitted.vocabulary_)
    rebuilt.idf_ = fitted.idf_
    return [rebuilt.transform(MULTILINGUAL), *fitted.inverse_transform(fitted.transform(["cat"]))]


def subclassed(module):
    class Stems(module.CountVectorizer):
        def build_analyzer(self):
            analyze = super().build_analyzer()
            return lambda doc: [word[:3] for word in analyze(doc)]

    class Shouting(module.TfidfVectorizer):
        def build_preprocessor(self):
            return str.upper

    return [kind().fit(MULTILINGUAL).transform(MULTILINGUAL) for kind in (Stems, Shouting)]


def copied(module):
    results = []
    for name in NAMES:
        fitted = getattr(module, name)().fit(MULTILINGUAL)
        fitted.transform(["cat"])
        twins = [pickle.loads(pickle.dumps(fitted)), copy.deepcopy(fitted)]
        results += [it.transform(MULTILINGUAL) for it in [*twins, clone(fitted).fit(["the cat"])]]
    return results


def other_inputs(module):
    encoded = [doc.encode("utf-16") for doc in MULTILINGUAL]
    return [
        module.TfidfVectorizer(encoding="utf-16").fit_transform(encoded),
        module.TfidfVectorizer(input="file").fit_transform(map(io.StringIO, MULTILINGUAL)),
        module.TfidfVectorizer(input="filename").fit_transform([__file__]),
        module.TfidfVectorizer().fit_transform(pd.Series(MULTILINGUAL)),
        module.TfidfVectorizer().fit_transform(np.array(MULTILINGUAL)),
        module.CountVectorizer(vocabulary={"the", "cat"}).transform(iter(MULTILINGUAL)),
        module.CountVectorizer(analyzer=list).fit_transform([("a", "b"), ("b",)]),
    ]


def sparse_arrays(module):
    if "sparse_interface" not in sklearn.get_config():
        pytest.skip("this scikit-learn has no sparse_interface")
    with sklearn.config_context(sparse_interface="sparray"):
        return [getattr(module, name)().fit_transform(MULTILINGUAL) for name in NAMES]


@pytest.mark.parametrize(
    "use",
    [
        changed_after_fit,
        vocabulary_edited_in_place,
        rebuilt_from_parts,
        subclassed,
        copied,
        other_inputs,
        sparse_arrays,
    ],
)
def test_habits_of_use(use):
    expected = use(theirs)
    with engine_only():
        assert_same(use(ours), expected)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("options", "docs"),
    [
        ({}, "a lone string"),
        ({}, []),
        ({}, None),
        ({}, ["a", "!"]),
        ({}, ["fine", None]),
        ({}, ["fine", np.nan]),
        ({}, ["fine", ["ready", "tokens"]]),
        ({}, [b"caf\xe9"]),
        ({}, ["lone\ud800surrogate"]),
        ({"analyzer": "char", "stop_words": "english"}, ["lone\ud800surrogate"]),
        ({"analyzer": lambda doc: map(len, doc.split())}, ["a bb", "cc"]),
        ({"analyzer": "sentence"}, ["fine"]),
        ({"ngram_range": (2, 1)}, ["fine"]),
        ({"ngram_range": [1, 2]}, ["fine"]),
        ({"stop_words": ["don't"]}, ["fine"]),
        ({"stop_words": "french"}, ["fine"]),
        ({"token_pattern": "(a)(b)"}, ["fine"]),
        ({"token_pattern": "["}, ["fine"]),
        ({"tokenizer": str.split}, ["fine"]),
        ({"dtype": bool}, ["fine fine"]),
        ({"min_df": 2}, ["fine", "day"]),
        ({"min_df": 2, "max_df": 1}, ["fine"]),
        ({"vocabulary": ["a", "a"]}, ["fine"]),
        ({"vocabulary": {"a": 1}}, ["fine"]),
        ({"vocabulary": ["Fine"]}, ["fine"]),
        ({"vocabulary": []}, ["fine"]),
    ],
)
def test_errors_warnings_and_oddities(name, options, docs):
    for use in (
        lambda module: getattr(module, name)(**options).fit_transform(docs),
        lambda module: getattr(module, name)(**options).fit(docs).transform(["fine"]),
        lambda module: getattr(module, name)(**options).transform(docs),
        lambda module: getattr(module, name)(**options).vocabulary_,
    ):
        assert_same(outcome(use, ours), outcome(use, theirs))


@pytest.mark.parametrize("name", [*NAMES, "TfidfTransformer"])
def test_the_public_face_is_the_same(name):
    mine, original = getattr(ours, name), getattr(theirs, name)
    assert inspect.signature(mine) == inspect.signature(original)
    assert repr(mine()) == repr(original()) and isinstance(mine(), original)
    public = [{it for it in dir(kind()) if not it.startswith("_")} for kind in (mine, original)]
    assert public[0] - {"vocabulary_"} == public[1]


@pytest.mark.parametrize(
    "options", [{}, {"norm": "l1", "sublinear_tf": True}, {"norm": None, "use_idf": False}]
)
def test_the_transformer(options):
    counts = scipy.sparse.random(3000, 40, density=0.1, format="csr", random_state=1) * 9
    for matrix in (counts, counts.tocsc(), counts.astype(np.float32), counts.ceil().astype(int)):
        before = matrix.copy()
        expected = theirs.TfidfTransformer(**options).fit_transform(matrix)
        with mock.patch.object(theirs.TfidfTransformer, "transform", side_effect=AssertionError):
            found = ours.TfidfTransformer(**options).fit_transform(matrix)
        assert (type(found), found.dtype) == (type(expected), expected.dtype)
        assert abs(found - expected).max() < 100 * np.finfo(found.dtype).eps
        assert (matrix != before).nnz == 0


@parametrize_with_checks([ours.TfidfTransformer()])
def test_the_transformer_passes_scikit_learns_checks(estimator, check):
    check(estimator)
