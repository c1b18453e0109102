"""The sweep's commands. In this order, each finds the files that it needs."""

import re
import subprocess

from ..corpora import SCRIPTS
from ..rows import BUILT

TEXT_OPTIONS = """--unit char | --unit whitespace | --pattern \\w+
    | --normalize nfkc --strip-accents
    | --keep-punctuation | --strip-html | --strip-ruby | --urls U --emails E --numbers N
    | --replace (\\d+)th=>$1 | --sentences | --language en --stop-words --stem
    | --language en --lemmatize | --language fr | --phrases | --subwords bpe.json
    | --subwords wordpiece.json | --subwords unigram.json | --offsets"""
SHAPES = ["short.txt", "long.txt", "files"]
SCRIPT_INPUTS = [
    *(f"{name.lower()}.txt" for name in SCRIPTS),
    *("japanese.txt", "japanese.txt --language ja", "chinese.txt", "chinese.txt --language zh"),
]
ID_FORMATS = ["txt", "tsv", "npy", "npz", "parquet"]
VECTOR_FORMATS = ["vec", "glove", "bin"]
TRAINING = "--min-count 1 --max-features 100000 --epochs 1"

COMMANDS = [
    "completions bash",
    *(
        f"subwords in.txt --size 9000 --character-coverage 0.999 --method {it} -o {it}.json"
        for it in ["wordpiece", "unigram"]
    ),
    "subwords in.txt --size 9000 -o bpe.json",
    *(f"tokenize {it} -o out.txt" for it in ["in.txt", "in.tsv --column 2", *SHAPES]),
    *(f"tokenize in.txt -o out.{it}" for it in ["jsonl", "parquet"]),
    *(f"tokenize in.txt -o out.txt {it}" for it in TEXT_OPTIONS.split("|")),
    "vocab in.txt -o out.tsv --save encoder.tm",
    "vocab in.txt -o out.json --ngram-range 1,2",
    *(f"encode in.txt --length 64 -o ids.{it}" for it in ID_FORMATS),
    *(f"encode {it} -o out.npz" for it in ["in.txt", *SHAPES]),
    *(f"encode {it} --subwords bpe.json -o out.npz" for it in ["in.txt", *SHAPES]),
    "encode in.txt --model encoder.tm -o out.npz",
    "encode in.txt --flat -o out.npy",
    "encode in.txt --length 16 --max-features 30 --one-hot -o out.npy",
    *(f"decode ids.{it} --model encoder.tm -o out.txt" for it in ID_FORMATS),
    "merge encoder.tm encoder.tm -o out.tm",
    "inspect encoder.tm",
    *(f"vectorize in.txt -o out.{it}" for it in ["npz", "svm", "mtx", "parquet"]),
    *(f"vectorize {it} -o out.npz" for it in [*SHAPES, *SCRIPT_INPUTS]),
    "vectorize in.txt -o out.npz --ngram-range 1,2 --min-df 2 --weight bm25",
    "vectorize in.txt -o out.npz --analyzer char_wb --ngram-range 3,3",
    "vectorize in.txt -o out.npz --n-features 1048576",
    "vectorize in.txt -o out.npz --memory 512M",
    *(f"pairs in.txt --window 1 -o out.{it}" for it in ["npy", "tsv", "ctf"]),
    f"embed in.txt {TRAINING} -o vectors.tm",
    *(f"embed in.txt {TRAINING} --method {it} -o out.tm" for it in ["cbow", "glove"]),
    "embed in.txt --model vectors.tm -o out.npy",
    *(f"convert vectors.tm -o vectors.{it}" for it in [*VECTOR_FORMATS, "tsv"]),
    *(f"convert vectors.{it} -o out.tm" for it in VECTOR_FORMATS),
    "similar vectors.tm the",
    *(f"train in.tsv --method {it} -o model.tm" for it in ["embedding", "naive-bayes", "linear"]),
    *(f"predict in.txt --model model.tm -o out.{it}" for it in ["tsv", "csv", "jsonl", "parquet"]),
    "predict in.txt --model model.tm --explain 3 -o out.tsv",
    "evaluate model.tm in.tsv",
    *(f"search in.txt --query the {it}" for it in ["--method tfidf", "--vectors vectors.tm"]),
    "search in.txt --query the --save index.tm",
    *(f"search --model index.tm {it}" for it in ["--query the", "--queries queries.txt"]),
    "search few.txt --nearest",
    *(f"report {it} -o out.html" for it in ["in.txt", "vectors.tm", "model.tm in.tsv --label 1"]),
]


def untimed_verbs() -> list[str]:
    usage = subprocess.check_output([BUILT / "textmill", "--help"], text=True)
    listing = usage.partition("Commands:")[2].partition("\n\n")[0]
    verbs = set(re.findall(r"(?m)^  (\w+)", listing))
    return sorted(verbs - {"help"} - {command.split()[0] for command in COMMANDS})
