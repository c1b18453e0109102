//! Runs the real command. The Python tests load its files with NumPy and SciPy.

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("in.txt", "Red fox, red hen.\n\nOld owl\n");
        folder
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn count_files(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    fn start(&self, arguments: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_textmill"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Standard output and standard error of a run that ends with `status`.
    #[track_caller]
    fn run(&self, arguments: &str, input: &str, status: i32) -> [String; 2] {
        let mut child = self.start(arguments);
        // A run that fails early does not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{}", texts[1]);
        texts
    }

    #[track_caller]
    fn prints(&self, arguments: &str, input: &str, expected: &str) {
        assert_eq!(self.run(arguments, input, 0)[0], expected);
    }

    #[track_caller]
    fn fails(&self, arguments: &str, cause: &str) {
        let [output, message] = self.run(arguments, "", 1);
        assert!(output.is_empty() && message.contains(cause), "{message}");
    }
}

#[test]
fn tokenize_writes_a_line_for_each_document() {
    let folder = Folder::new();
    folder.write("stop.txt", "RED\r\n\r\n old \r\n");
    folder.prints("tokenize in.txt --stop-words stop.txt", "", "fox hen\n\nowl\n");
    folder.prints("tokenize --unit char --documents file", "a b\nc", "a ▁ b \\n c\n");
    folder.prints("tokenize --offsets", "\né Ab", "1\t0\t1\té\n1\t2\t4\tab\n");
    folder.prints("tokenize - --unit whitespace -o out.jsonl", "\"a\" b\n\n", "");
    assert_eq!(folder.read("out.jsonl"), "[\"\\\"a\\\"\",\"b\"]\n[]\n");
}

#[test]
fn every_vocabulary_export_reads_back() {
    let folder = Folder::new();
    folder.prints(
        "vocab in.txt --min-count 2 --document-counts",
        "",
        "<pad>\t0\t0\n<unk>\t4\t0\nred\t2\t1\n",
    );
    folder.write("odd.txt", "a\\n\tb 1\n\"");
    let encode = "encode odd.txt --unit char --documents file";
    let [ids, _] = folder.run(encode, "", 0);
    for file in ["v.txt", "v.json"] {
        for direction in ["", " --direction token-to-id", " --direction id-to-token"] {
            folder.prints(
                &format!("vocab odd.txt --unit char --documents file -o {file}{direction}"),
                "",
                "",
            );
            folder.prints(&format!("{encode} --vocabulary {file}"), "", &ids);
        }
    }
}

#[test]
fn a_saved_encoder_is_applied_and_reversed() {
    let folder = Folder::new();
    folder.prints("encode in.txt --length 3 --eos --save m.tm", "", "3 4 2\n2 0 0\n6 7 2\n");
    let [ids, summary] =
        folder.run("encode --model m.tm --length 4 --padding left", "red cat\n\na b c d\n", 0);
    assert_eq!(ids, "0 3 1 2\n0 0 0 2\n1 1 1 2\n");
    assert_eq!(
        summary,
        "3 documents, 6 tokens; 1 empty document; 5 unknown tokens; 1 truncated sequence\n"
    );
    assert_eq!(folder.run("encode --model m.tm --flat -q", "red\nfox", 0), ["3 2 4 2\n", ""]);
    folder.prints("decode --model m.tm", "0 3 1 2\n\n", "red <unk>\n\n");
    for file in ["ids.npy", "ids.npz", "ids.tsv"] {
        folder.prints(&format!("encode in.txt --model m.tm -o {file}"), "", "");
        folder.prints(&format!("decode {file} --model m.tm"), "", "red fox\n\nold owl\n");
    }
    assert!(folder.run("decode --model m.tm", "3\n99", 1)[1].contains("line 2: the id 99"));
    assert!(folder.run("inspect m.tm", "", 0)[0].contains("kind: encoder"));
    folder.fails("encode in.txt --model m.tm --no-lowercase", "--no-lowercase was settled");
    folder.fails("vectorize in.txt --model m.tm", "holds no vectorizer");
}

#[test]
fn vectorize_names_its_columns() {
    let folder = Folder::new();
    folder.prints(
        "vectorize in.txt --weight count --feature-names n.txt --save m.tm",
        "",
        "0 1:2 2:1 3:1\n0\n0 4:1 5:1\n",
    );
    assert_eq!(folder.read("n.txt"), "red\nfox\nhen\nold\nowl\n");
    assert!(folder.run("vocab --model m.tm", "", 0)[0].starts_with("red\t2\nfox\t1\n"));
}

#[test]
fn errors_name_the_flag() {
    let folder = Folder::new();
    folder.write("latin.txt", b"ok\ncaf\xE9\n");
    folder.fails("vocab latin.txt", "latin.txt, line 2: these bytes are not UTF-8 text; name the file's encoding with --encoding");
    folder.fails("vocab in.txt --min-count 9", "lower --min-count");
    folder.fails("vocab in.txt --ngram-range 1,1000", "--ngram-range");
    folder.fails("encode in.txt -o ids.xlsx", ".npy");
    folder.fails("encode missing.txt", "missing.txt");
    folder.run("encode in.txt --length ten", "", 2);
}

#[test]
fn a_failed_run_changes_no_file() {
    let folder = Folder::new();
    folder.write("out.txt", "old");
    folder.write("bad.txt", [&b"fine words\n".repeat(100_000)[..], b"\xFF"].concat());
    folder.fails("tokenize bad.txt -o out.txt --save m.tm", "line 100001");
    folder.fails("tokenize in.txt -o ./in.txt", "would be overwritten");
    folder.fails("encode in.txt -o out.txt --save out.txt", "two outputs");
    assert_eq!((folder.read("out.txt").as_str(), folder.count_files()), ("old", 3));
}

#[test]
fn a_killed_run_changes_no_file() {
    let folder = Folder::new();
    folder.write("out.txt", "old");
    let mut child = folder.start("tokenize -o out.txt --threads 1");
    // Once this has gone through the pipe, much of it has been written.
    child.stdin.as_mut().unwrap().write_all("many words\n".repeat(300_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.read("out.txt"), "old");
    // Elsewhere a temporary file has a name, and stays behind.
    assert!(folder.count_files() == 2 || !cfg!(target_os = "linux"));
}

#[test]
fn a_closed_pipe_is_no_error_and_the_model_is_still_saved() {
    let folder = Folder::new();
    folder.write("long.txt", "many words\n".repeat(300_000));
    let mut child = folder.start("encode long.txt --save m.tm");
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    folder.prints("encode --model m.tm", "words", "3\n");
}
