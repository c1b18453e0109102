"""Japanese, against MeCab itself, which fugashi carries."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import fugashi
import ipadic
import numpy as np
import pytest
import textmill as tm
import unidic_lite
from hypothesis import given
from hypothesis import strategies as st

IPADIC, UNIDIC = Path(ipadic.DICDIR), Path(unidic_lite.DICDIR)
AS_MECAB = {"language": "ja", "lowercase": False, "normalize": "none", "keep_punctuation": True}


def mecab(folder, user=None):
    tagger = fugashi.GenericTagger(f'-r {os.devnull} -d "{folder}"' + f' -u "{user}"' * bool(user))
    return lambda line: [(word.surface, word.feature_raw) for word in tagger(line)]


def surfaces(folder, lines, user=None):
    tagger = mecab(folder, user)
    return [[surface for surface, _ in tagger(line)] for line in lines]


def split(text, **options):
    return " ".join(tm.Tokenizer(language="ja", **options).tokenize(text))


@pytest.fixture(scope="module")
def prose(data):
    return list(tm.read(data / "ja/aozora.txt"))


@pytest.mark.parametrize("folder", [IPADIC, UNIDIC], ids=["ipadic", "unidic"])
def test_every_line_equals_mecabs(prose, folder):
    ours = tm.Tokenizer(dictionary=folder, **AS_MECAB).tokenize_batch(prose)
    assert ours == surfaces(folder, prose)


def test_user_dictionaries_equal_mecabs(data, prose, tmp_path):
    source, compiled = data / "ja/neologd-proper-nouns.csv", tmp_path / "user.dic"
    # MeCab's compiler ends the process if it fails.
    words = ["-f", "utf8", "-t", "utf8", "-d", IPADIC, "-u", compiled, source]
    subprocess.run([Path(sys.executable).with_name("fugashi-build-dict"), *words], check=True)
    theirs = surfaces(IPADIC, prose, compiled)
    assert theirs[:2000] != surfaces(IPADIC, prose[:2000])
    for user in [compiled, source, source]:
        assert tm.Tokenizer(dictionary=[IPADIC, user], **AS_MECAB).tokenize_batch(prose) == theirs


@pytest.mark.parametrize("folder", [IPADIC, UNIDIC], ids=["ipadic", "unidic"])
def test_odd_text_equals_mecabs_in_its_features_too(folder):
    tagger, ours = mecab(folder), tm.Tokenizer(dictionary=folder, **AS_MECAB)
    characters = st.sampled_from("猫一二〇々あのにるアーッｱﾞaZ1１.、。　 \t\rαЯ😀𠮷")
    runs = st.tuples(characters, st.sampled_from([1, 1, 1, 2, 3, 25, 26, 27]))

    @given(st.lists(runs, max_size=12))
    def check(runs):
        text = "".join(character * count for character, count in runs)
        found = ours.tokenize(text, features=True)
        assert [(word, ",".join(it)) for word, it in found] == [
            (word, features.replace('"', "")) for word, features in tagger(text)
        ]
        assert ours.tokenize(text) == [word for word, _ in found]

    check()


def test_threads_may_share_one_long_text(prose):
    tokenizer, lines = tm.Tokenizer(language="ja", lemmatize=True, threads=3), prose[:3000]
    assert len("".join(lines).encode()) > 1 << 19
    whole = tokenizer.tokenize_batch(["\n".join(lines)])[0]
    assert whole == [token for row in tokenizer.tokenize_batch(lines) for token in row]


def test_a_line_may_be_of_any_length():
    tokenizer = tm.Tokenizer(language="ja")
    vocab = tm.Encoder(tokenizer=tokenizer).fit(["猫が寝る。" * 500_000]).vocab_
    assert vocab.counts[vocab["猫"]] == 500_000
    for endless in ["あ", "ア", "a", "も"]:
        assert "".join(tokenizer.tokenize(endless * 100_000)) == endless * 100_000


@pytest.mark.parametrize("folder", [IPADIC, UNIDIC], ids=["ipadic", "unidic"])
def test_stop_words_base_forms_and_parts_of_speech(folder):
    def ours(text, **options):
        return split(text, dictionary=folder, **options)

    assert ours("しかし猫はとても美しかった", stop_words=True, lemmatize=True) == "猫 美しい"
    assert ours("ログインできません", stop_words=True).endswith("でき ん")
    assert ours("ログインできます", stop_words=True).endswith("でき")
    assert ours("行かない、行かず", stop_words=True) == "行か ない 行か ず"
    assert (
        ours("東京の猫が走った", keep_pos=["名詞", "動詞"], drop_pos="名詞,固有名詞") == "猫 走っ"
    )
    assert ours("猫がいた", lemmatize=True, stop_words=["いる", "が"]) == "猫 た"
    assert ours("２０２４年に3.5キロ", numbers="N") == "N 年 に N キロ"


def test_widths_and_offsets():
    text = "ﾊﾟｿｺﾝとＰｙｔｈｏｎ、カ\u3099ラス\r\nＴシャツ"
    found = tm.Tokenizer(language="ja").tokenize(text, offsets=True)
    assert [word for word, *_ in found] == ["パソコン", "と", "python", "ガラス", "tシャツ"]
    assert [text[start:end] for _, start, end in found[:3]] == ["ﾊﾟｿｺﾝ", "と", "Ｐｙｔｈｏｎ"]


def test_a_short_user_dictionary_needs_no_ids(tmp_path):
    path = tmp_path / "user.csv"
    rows = ["東京スカイツリー,,,,名詞,固有名詞,一般", "", '"ア,イ",,,-9000,名詞', "形態素解析"]
    rows.append("ぐぐっ,,,1000,動詞,自立,*,*,五段・ラ行,連用タ接続,ぐぐる")
    path.write_text("\r\n".join(rows), "utf-8-sig")
    text = "東京スカイツリーで形態素解析とア,イをぐぐった"
    wanted = "東京スカイツリー で 形態素解析 と ア,イ を ぐぐる た"
    assert split(text, dictionary=path, lemmatize=True) == wanted
    assert split("自然言語処理を学ぶ", user_words=["自然言語処理"]) == "自然言語処理 を 学ぶ"

    assert split("ｽｶｲﾂﾘｰﾀｳﾝ駅へ", user_words=["ｽｶｲﾂﾘｰﾀｳﾝ駅"]) == "スカイツリータウン駅 へ"
    for contents, message in [
        ("猫,1,1,0,名詞\n犬,9999,1,0,名詞", "line 2"),
        ("猫\t1\t1", "commas"),
    ]:
        path.write_text(contents, "utf-8")
        with pytest.raises(ValueError, match=message):
            split("猫", dictionary=path)


def test_a_model_refuses_another_dictionary_and_vectors_need_none(tmp_path, command):
    folder, docs = tmp_path / "ipadic", ["猫が寝る", "犬が寝る"] * 20
    shutil.copytree(IPADIC, folder)
    (tmp_path / "user.csv").write_text("寝る猫", "utf-8")
    tokenizer = tm.Tokenizer(language="ja", dictionary=[folder, tmp_path / "user.csv"])
    tm.Word2Vec(tokenizer=tokenizer, vector_size=4).fit(docs).vectors_.save(tmp_path / "v.tm")
    encoder = tm.Encoder(tokenizer=tokenizer).fit(docs)
    encoder.save(tmp_path / "e.tm")
    wanted = encoder.transform(docs).tolist()

    shutil.rmtree(folder)
    assert pickle.loads(pickle.dumps(encoder)).transform(docs).tolist() == wanted
    with pytest.raises(ValueError, match="not the dictionary that the model was made with"):
        tm.load(tmp_path / "e.tm", dictionary=UNIDIC)

    moved = (tmp_path / "user.csv").rename(tmp_path / "moved.csv")
    with pytest.raises(ValueError, match="user.csv .* not found or has changed"):
        tm.load(tmp_path / "e.tm").transform(docs)
    assert tm.load(tmp_path / "e.tm", dictionary=moved).transform(docs).tolist() == wanted
    assert len(tm.load(tmp_path / "v.tm").most_similar("猫")) == 3
    assert "犬" in command("similar", "v.tm", "猫")


def test_a_damaged_dictionary_is_an_error(tmp_path):
    for name in ["sys.dic", "unk.dic", "matrix.bin", "char.bin"]:
        folder = tmp_path / name
        folder.mkdir()
        for path in IPADIC.iterdir():
            (folder / path.name).symlink_to(path)
        (folder / name).unlink()
        (folder / name).write_bytes((IPADIC / name).read_bytes()[:1000])
        with pytest.raises(ValueError, match=f"{name}: .* damaged"):
            split("猫", dictionary=folder)
    with pytest.raises(ValueError, match="holds no sys.dic"):
        split("猫", dictionary=tmp_path)


def test_without_a_dictionary_the_command_says_how_to_get_one():
    words = [sys.executable, "-m", "textmill", "tokenize", "--language", "ja"]
    hidden = os.environ | {"TEXTMILL_DICTIONARIES": ""}
    done = subprocess.run(words, input="猫", env=hidden, capture_output=True, encoding="utf-8")
    assert done.returncode == 1
    assert "pip install ipadic" in done.stderr


def test_a_novel_from_download_to_vectors(data, tmp_path, command):
    """The steps of docs/japanese.md."""
    novel = [data / "ja/botchan-sjis.txt", "--encoding", "shift_jis"]
    text = ["--language", "ja", "--strip-ruby", "--numbers", "N", "--stop-words"]
    lines = command("tokenize", *novel, *text).splitlines()
    first, second, heading, opening = [line for line in lines if line][:4]
    assert (first, second, heading) == ("坊っちゃん", "夏目 漱石", "一")
    assert opening.startswith("親譲り 無鉄砲 小 供 時 損 し いる")
    assert not {"ルビ", "傍点", "底本", "字下げ", "校正", "を"} & set(" ".join(lines).split())

    command("vocab", *novel, *text, "--min-count", "5", "--save", "novel.tm", "-o", "vocab.tsv")
    command("pairs", *novel, "--model", "novel.tm", "--window", "5", "-o", "pairs.ctf")
    command("embed", *novel, *text, "-o", "vectors.tm")

    vocab = tm.load(tmp_path / "novel.tm").vocab_
    assert vocab["夏目"] == vocab["<unk>"] != vocab["山嵐"]
    assert np.load(tmp_path / "pairs.weights.npy").sum() == pytest.approx(1)
    assert json.loads((tmp_path / "pairs.token_to_id.json").read_bytes()) == vocab.to_dict()
    assert (tmp_path / "pairs.ctf").read_text().startswith("|")
    assert "シャツ" in dict(tm.load(tmp_path / "vectors.tm").most_similar("赤", topn=3))
