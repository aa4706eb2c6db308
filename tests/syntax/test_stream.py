from textwrap import indent

import pytest

from kubevet.syntax.stream import decode, read_documents

TWO = "# é\nkind: A\ntext: |\n  one\n  😀\n---\nkind: B\n"
ITEMS = "- kind: A\n  list:\n  - 1\n# a comment\n\n- kind: B\n  text: |\n    - no item\n"


def kinds_and_lines(text):
    documents = [document for document in read_documents("a.yaml", text) if document.value]
    return [(document.value["kind"], document.locate(("kind",)).line) for document in documents]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_a_file_reads_the_same_however_it_was_saved(mark, encoding, line_end):
    assert decode((mark + TWO.replace("\n", line_end)).encode(encoding)) == TWO


def test_other_encodings_are_refused():
    with pytest.raises(UnicodeDecodeError):
        decode("name: café\n".encode("latin-1"))


def test_lines_are_counted_through_separators():
    assert kinds_and_lines("---\n---\n\nkind: A\n--- # next\nkind: B") == [("A", 4), ("B", 6)]


@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("a: 'open\nb: 1\n", 3),
        ("a:\n\tb: 1\n", 4),
        ("a: b: c\n", 3),
        ("a: *x\n", 3),
        ("a: é\nb: \0\n", 4),
        ("a: [\nb?]\n", 4),
    ],
)
def test_a_broken_document_has_its_line_and_hides_no_other(broken, line):
    first, second, third = read_documents("a.yaml", f"kind: &x A\n---\n{broken}---\nkind: B\n")
    assert (first.value, third.value) == ({"kind": "A"}, {"kind": "B"})
    assert second.location_at(second.fault.offset).line == line


def test_broken_json_has_its_line():
    [document] = read_documents("a.json", '{\n"a": 1\n"b": 2}')
    assert document.location_at(document.fault.offset).line == 3


@pytest.mark.parametrize("margin", ["", "  "])
def test_the_items_of_a_list_are_documents_at_their_own_lines(margin):
    text = f"apiVersion: v1\nitems:\n{indent(ITEMS, margin)}kind: List\n"
    assert kinds_and_lines(text) == [("List", 11), ("A", 3), ("B", 8)]
    last = read_documents("a.yaml", text)[-1]
    assert last.value["text"] == "- no item\n"
    assert last.locate(("text",), on_key=True).column == len(margin) + 3


def test_a_list_that_ends_with_its_items():
    assert kinds_and_lines(f"kind: List\nitems:\n{ITEMS}") == [("List", 1), ("A", 3), ("B", 8)]


def test_a_list_with_anchors_stays_whole():
    [document] = read_documents("a.yaml", "kind: List\nitems:\n- &a {kind: A}\n- *a\n")
    assert document.value["items"] == [{"kind": "A"}] * 2
