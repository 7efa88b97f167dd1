import hashlib
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import yaml
from conftest import ROOT
from layouts import write_raw_bllip
from toys import layout_of, toy_model, tree

from synsurp.cli import app
from synsurp.corpora.sources import ListedFile, read_sources, retrieve
from synsurp.corpora.treebank_settings import Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.errors import InputError
from synsurp.study.plan import Plan
from synsurp.text.pieces import PieceSettings
from synsurp.training import prepared
from synsurp.training.preparation import prepare

OPEN = yaml.safe_load((ROOT / "workflow/studies/open-small.yaml").read_text())["treebank"]
GOOD = "(S (NP (DT a) (NN dog)) (VP (VBD ran)))\n"


def read(tmp_path, text, **settings):
    path = tmp_path / "trees.mrg"
    path.write_bytes(text.encode())
    reader = TreeReader(Treebank(layout="files", train=[path], dev=[path], **settings))
    return [str(each) for each in reader.splits()["train"]], reader


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        "\ufeff(ROOT\r\n  (S (NP-SBJ=1 (DT a) (NN dog))\r\n\t(VP (VBD ran))))\r\n\r\n",
        "( (S (NP#12 (DT a) (NN dog)) (VP (VBD ran) (S (NP (-NONE- *-1))))) )",
    ],
)
def test_wrappers_traces_and_function_tags_go(tmp_path, text):
    assert read(tmp_path, text)[0] == ["(S (NP a dog) (VP ran))"]


def test_the_open_treebanks_quirks(tmp_path):
    text = """( (CODE <TURN>))
    ( (HEADING (S (EDITED (NP (PRP I))) (NP (PRP it)) (VP (VBZ RSQUOs) (RB n?t) (CODE -LRB-)
      (CD (CD 2)) ('' ”)) (SU /))))"""
    expected = "(S (NP it) (VP 's n't -LRB- 2 \"))"
    assert read(tmp_path, text, cleaning=OPEN["cleaning"])[0] == [expected]


def test_a_rare_malformed_tree_is_skipped_with_its_place(tmp_path):
    trees, reader = read(tmp_path, GOOD * 150 + "(S (NN two words))\n")
    assert len(trees) == 150
    assert list(reader.malformed) == [f"{tmp_path / 'trees.mrg'}, line 151"]


def test_an_empty_file_among_others_is_named(tmp_path, treebank_file, capsys):
    (empty := tmp_path / "empty.mrg").write_text("\n")
    treebank = Treebank(layout="files", train=[empty, treebank_file])
    prepare(treebank, PieceSettings(), tmp_path / "corpus")
    assert capsys.readouterr().err.count(f"{empty}: the file holds no tree") == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "(S (NP (NN dog)\n" + GOOD, "line 2: the tree that starts here is never closed"),
        (GOOD + GOOD + ")", r"line 3: '\)' stands outside"),
        (GOOD * 3 + "(S (NP a dog) (VP ran))", "line 4: 'a' under NP has no tag"),
        (GOOD + "(S " * 5000 + "(NN x)" + ")" * 5000, "line 2: the tree nests more than 200 deep"),
    ],
    ids=["unclosed", "stray", "untagged", "deep"],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=f"trees.mrg, {message}"):
        read(tmp_path, text)


def test_the_stored_corpus_holds_the_trees(tmp_path, treebank_file, monkeypatch):
    monkeypatch.setattr(prepared, "_CHUNK", 37)  # so that trees straddle chunks
    treebank = Treebank(layout="files", train=[treebank_file])
    stored = prepare(treebank, PieceSettings(size=300), tmp_path / "corpus")
    model = toy_model("rnng")
    model.vocabulary = stored.vocabulary
    for name, trees in TreeReader(treebank).splits().items():
        found = model.lay_out(*stored.split(name))
        expected = layout_of(model, [tree(str(each)) for each in trees])
        assert found.action.tolist() == expected.action.tolist()
        assert found.piece.tolist() == expected.piece.tolist()
    assert [len(stored.split(name).bounds) for name in ("train", "dev")] == [114, 6]


def test_raw_bllip_gets_the_lg_split(tmp_path):
    write_raw_bllip(tmp_path, held_out=1100)
    splits = TreeReader(Treebank(layout="bllip", path=tmp_path)).splits()
    sizes = {name: len(list(trees)) for name, trees in splits.items()}
    assert sizes == {"train": 2 * (125 + 106 + 30), "dev": 1500, "test": 3000}


def test_reparsed_bllip_and_its_absence(tmp_path):
    treebank = Treebank(layout="bllip", path=tmp_path)
    with pytest.raises(InputError, match="LDC2000T43"):
        treebank.parts()
    for count, name in enumerate(["train", "valid", "test"], start=1):
        (tmp_path / f"{name}.txt").write_text(GOOD * count)
    assert [len(list(trees)) for trees in TreeReader(treebank).splits().values()] == [1, 2, 3]


def test_the_prepared_open_treebank_keeps_its_digest(data, tmp_path, monkeypatch):
    """Tokens, cleaned trees and pieces are settled: models that were trained on them must fit."""
    monkeypatch.setenv("SYNSURP_DATA", str(data))
    study = yaml.safe_load((ROOT / "workflow/studies/open-medium.yaml").read_text())
    plan = Plan(study, "open-medium", ROOT / "workflow/sources.tsv")
    stored = prepare(plan.inputs.treebank(), plan.config.pieces, tmp_path / "treebank")
    assert stored.digest == "a3c3991ef5282094598f1b558114f1018a22f875762bf6929a8c0ea3072ef4eb"


def test_the_whole_open_treebank_reads(data):
    files = [
        data / each.name for each in read_sources(ROOT / "workflow/sources.tsv", ("treebank",))
    ]
    reader = TreeReader(Treebank(layout="files", train=files, dev=files, cleaning=OPEN["cleaning"]))
    lengths = [len(each.words()) for each in reader.splits()["train"]]
    assert 1.1e6 < sum(lengths) < 1.3e6
    assert max(lengths) == 376


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "untagged.mrg": ["(S (NP dogs) (VP bark))", "(S (NP the cat) (VP chased (NP a mouse)) .)"],
        "bracketed_words.mrg": [
            "(S (NP Kucing) (VP tidur) .)",
            "(S (NP Burung hantu) (VP terbang) .)",
        ],
        "untagged_traces.psd": ["(IP (NP cats (CP that (IP purr))) sleep .)"],
        "id_node.psd": ["(IP (PP (NP 猫) が) 寝る 。)"],
        "punctuation_beside_tree.mrg": ["(S (NP Die Katze) schläft .)"],
        "star_function_tags.mrg": ["(S (NP Cats) (VP chase (NP mice)))"],
        "escaped_bracket.mrg": ["(S (NP We) (VP won) :-RRB-)"],
    }.items(),
)
def test_other_notations_give_the_trees_that_they_mean(tmp_path, name, expected):
    trees, reader = read(tmp_path, (ROOT / "tests/inputs/trees" / name).read_text())
    assert list(dict.fromkeys(trees)) == expected
    assert not reader.malformed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(S (NP (CD 0)) (VP (VBD won) (SYM *)))", ["(S (NP 0) (VP won *))"]),
        ("(S (NP (PRP We)) (SYM \\))", ["(S (NP We) \\)"]),
        ('( (S (NN a)) (. .))\n(Q ") (S (NN b)) (Q ")', ["(S a .)", '(S " b ")']),
    ],
)
def test_what_only_looks_like_another_notation_stays(tmp_path, text, expected):
    assert read(tmp_path, text)[0] == expected


def test_what_parse_prints_is_read_as_its_best_trees(tmp_path, capsys):
    (tmp_path / "in.txt").write_text("Dogs bark.\nThe old man (a sailor) left.\n")
    app(["parse", str(tmp_path / "in.txt"), "--best", "2"], standalone_mode=False)
    lines = (printed := capsys.readouterr().out).splitlines()
    assert read(tmp_path, printed)[0] == [line.split("\t")[-1] for line in lines[::2]]


def test_a_script_with_combining_marks_is_split_as_its_treebank_is(tmp_path, capsys):
    path = ROOT / "tests/inputs/trees/devanagari.mrg"
    stored = prepare(
        Treebank(layout="files", train=[path], dev=[path]), PieceSettings(), tmp_path / "c"
    )
    assert capsys.readouterr().err.startswith("0 of ")
    assert stored.vocabulary.convention.split("शिक्षिका,") == ["शिक्षिका", ","]


def test_a_download_is_tried_again_after_a_passing_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    replies = [None, 429, 503, 200, 404, 200]

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if status := replies.pop(0):  # None drops the connection
                self.send_response(status)
                self.end_headers()
                self.wfile.write(b"content")

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, digest = (
        f"http://127.0.0.1:{server.server_port}",
        hashlib.sha256(b"content").hexdigest(),
    )
    try:
        assert retrieve(ListedFile("a", address, digest, ""), tmp_path).read_bytes() == b"content"
        with pytest.raises(InputError, match="404"):
            retrieve(ListedFile("b", address, digest, ""), tmp_path)
    finally:
        server.shutdown()


def test_retrieval_checks_hashes(tmp_path):
    (tmp_path / "served.txt").write_bytes(b"content")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, folder = f"http://127.0.0.1:{server.server_port}", tmp_path / "data"
    good = ListedFile(
        "a/b.txt", f"{address}/served.txt", hashlib.sha256(b"content").hexdigest(), ""
    )
    try:
        assert retrieve(good, folder).read_bytes() == b"content"
        for bad in ({"sha256": "0" * 64}, {"url": f"{address}/absent"}):
            with pytest.raises(InputError, match=rf"Download {address}/.* as .*data/a/c.txt"):
                retrieve(good._replace(name="a/c.txt", **bad), folder)
        assert [path.name for path in (folder / "a").iterdir()] == ["b.txt"]
        (folder / good.name).write_bytes(b"edited")
        with pytest.raises(InputError, match=r"b\.txt: its SHA-256"):
            retrieve(good, folder)
        assert (folder / good.name).read_bytes() == b"edited"
    finally:
        server.shutdown()
