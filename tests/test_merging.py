"""Fitting in parts equals one fit."""

import numpy as np
import pytest
import textmill as tm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.naive_bayes import MultinomialNB

texts = st.lists(st.sampled_from(["a", "b", "c", "dd", "é", "猫", "<unk>"]), max_size=6).map(
    " ".join
)
parts = st.lists(st.lists(texts, max_size=5), min_size=1, max_size=4)
SPACES = {"tokenizer": tm.Tokenizer(unit="whitespace")}
NEED_NOTHING_KEPT = [
    (tm.Encoder, {}),
    (tm.Encoder, {"order": "first", "ngram_range": (1, 2), "bos": True}),
    (tm.Encoder, {"vocabulary": ["b", "a"]}),
    (tm.Encoder, {"tokenizer": tm.Tokenizer(subwords=["a", "d"])}),
    (tm.Vectorizer, {"weight": "bm25", "order": "bytes"}),
    (tm.Vectorizer, {"vocabulary": ["B", "a"]}),
]
NEED_COUNTS = [
    (tm.Encoder, {"ties": "first", "max_features": 3}),
    (tm.Encoder, {"min_count": 2, "max_df": 0.6}),
    (tm.Vectorizer, {"min_df": 2, "ngram_range": (1, 3), "order": "first"}),
    (tm.Vectorizer, {"n_features": 4}),
]


def saved(estimator):
    return estimator._model.to_bytes()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("kind", "options"), NEED_NOTHING_KEPT + NEED_COUNTS)
@settings(max_examples=40)
@given(parts=parts)
def test_parts_give_the_bytes_of_one_fit(kind, options, parts):
    options = SPACES | options
    whole = saved(kind(keep_counts=True, **options).fit(sum(parts, [])))
    assert saved(tm.merge(kind(keep_counts=True, **options).fit(part) for part in parts)) == whole
    stepwise = kind(**options)
    for part in parts:
        stepwise.partial_fit(iter(part))
    assert saved(stepwise) == whole


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("kind", "options"), NEED_NOTHING_KEPT)
@settings(max_examples=40)
@given(parts=parts)
def test_an_unpruned_model_merges_as_it_is(kind, options, parts):
    options, parts = SPACES | options, [[*part, "a"] for part in parts]
    merged = tm.merge(kind(**options).fit(part) for part in parts)
    assert saved(merged) == saved(kind(**options).fit(sum(parts, [])))


@pytest.mark.parametrize(("kind", "options"), NEED_COUNTS)
def test_a_pruned_model_is_refused(kind, options):
    model = kind(**options).fit(["a a b", "a c c", "d", "e"])
    with pytest.raises(ValueError, match="keep_counts"):
        tm.merge([model, model])
    with pytest.raises(ValueError, match="keep_counts"):
        model.partial_fit(["a"])


def test_models_must_be_alike():
    def fit(kind=tm.Encoder, **options):
        return kind(**options).fit(["a b"])

    for other, name in [
        (fit(ngram_range=(1, 2)), "ngram_range"),
        (fit(tokenizer=tm.Tokenizer(lowercase=False)), "lowercase"),
        (fit(tm.Vectorizer), "kind"),
    ]:
        with pytest.raises(ValueError, match=f"model 2 differs from the first in .?{name}"):
            tm.merge([fit(), other])


def test_existing_ids_can_stay():
    encoder = tm.Encoder(max_features=4).partial_fit(["a a b"])
    encoder.partial_fit(["c c c b b b b d e e"], keep_ids=True)
    assert list(encoder.vocab_) == ["<pad>", "<unk>", "a", "b", "c", "e"]
    assert encoder.vocab_.counts.tolist() == [0, 1, 2, 5, 3, 2]


def test_the_command_merges_saved_models(command, tmp_path):
    for name, text in [
        ("one", "a b b\nc\n"),
        ("two", "c a\nc d\n"),
        ("both", "a b b\nc\nc a\nc d\n"),
    ]:
        (tmp_path / name).write_text(text)
        command("vectorize", name, "--min-df", "2", "--keep-counts", "--save", f"{name}.tm")
    command("merge", "one.tm", "two.tm", "-o", "merged.tm")
    assert (tmp_path / "merged.tm").read_bytes() == (tmp_path / "both.tm").read_bytes()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{}, {"min_df": 2, "weight": "binary"}, {"max_features": 300}])
def test_naive_bayes_in_parts_equals_scikit_learn_on_everything(data, tmp_path, options):
    lines = (data / "labelled/sms-spam.tsv").read_text("utf-8").splitlines()
    labels, docs = zip(*sorted(line.split("\t", 1) for line in lines), strict=True)
    stepwise, models = tm.Classifier(method="naive-bayes", **options), []
    for part in [slice(0, 2000), slice(2000, 5000), slice(5000, None)]:
        stepwise.partial_fit(docs[part], labels[part]).save(tmp_path / "step.tm")
        stepwise = tm.load(tmp_path / "step.tm")
        alone = tm.Classifier(method="naive-bayes", keep_counts=True, **options)
        models.append(alone.fit(docs[part], labels[part]))

    matrix = tm.Vectorizer(**{"weight": "count"} | options).fit_transform(docs)
    wanted = MultinomialNB().fit(matrix, labels).predict_proba(matrix)
    for model in [stepwise, tm.merge(models)]:
        np.testing.assert_allclose(model.predict_proba(docs), wanted, atol=1e-10)


def test_other_classifiers_cannot_be_fitted_in_parts():
    for options in [{}, {"method": "naive-bayes", "weight": "tfidf"}]:
        with pytest.raises(ValueError, match="fitted in parts"):
            tm.Classifier(**options).partial_fit(["a", "b"], [0, 1])


def test_naive_bayes_takes_parts_without_terms_and_labels_of_another_type():
    docs, y = ["a b", "c d", "?!", "a c", "a d", "b"], [1, 0, 1, 1.0, float("nan"), 2.0]
    stepwise = tm.Classifier(method="naive-bayes", min_df=2)
    for part in [slice(0, 2), slice(2, 3), slice(3, 6)]:
        stepwise.partial_fit(docs[part], y[part])
    whole = tm.Classifier(method="naive-bayes", min_df=2).fit(docs, y)
    assert stepwise.classes_.tolist() == [0.0, 1.0, 2.0]
    np.testing.assert_allclose(stepwise.predict_proba(docs), whole.predict_proba(docs))


def test_a_share_needs_every_encoders_number_of_documents():
    first = tm.Encoder(max_df=0.5, keep_counts=True).fit(["a", "b"])
    with pytest.raises(ValueError, match="fit the others"):
        tm.merge([first, tm.Encoder().fit(["a", "c", "d"])])
