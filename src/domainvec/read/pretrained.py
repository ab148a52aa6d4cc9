"""Import pretrained vectors from the formats of word2vec, GloVe, gensim and fastText.

gensim's own loader accepts nan, short rows and duplicate keys without a word, and holds all rows in memory.
"""

import itertools
import logging
import pickletools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from domainvec.core.tokeniser import fold
from domainvec.errors import InputError
from domainvec.progress import Progress
from domainvec.read import fasttext
from domainvec.read.files.file import File
from domainvec.read.files.locate import describe
from domainvec.read.files.walk import Tally, read_files
from domainvec.read.space import Matrix, SpaceCard, save_words
from domainvec.settings import Source

log = logging.getLogger(__name__)

WordVector = tuple[str, Matrix]

WANTED = "word vectors (word2vec text or binary, GloVe, fastText or gensim .kv)"

_HEADER = re.compile(r"\s*(\d+)[ \t]+([1-9]\d*)[ \t\r]*\n")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-]?(nan|inf)", re.IGNORECASE)


def _checked(place: str, word: str, row: Matrix) -> WordVector:
    if not np.isfinite(row).all():
        raise InputError(f'{place} has nan or infinity in the vector of "{word}". Delete or repair that row.')
    return word, row


def _check_count(file: File, promised: int, found: int) -> None:
    if promised != found:
        raise InputError(
            f"{file.name}, line 1 promises {promised:,} words, but the file has {found:,}. "
            "If it is cut short, fetch it again; otherwise correct that line."
        )


def _text(file: File) -> Iterator[WordVector]:
    lines = ((number, line) for number, line in file.lines() if line.strip())
    first = list(itertools.islice(lines, 1))
    header = _HEADER.fullmatch(first[0][1]) if first else None
    dim, origin, found = int(header[2]) if header else 0, "the header" if header else "the first row", 0
    for number, line in itertools.chain([] if header else first, lines):
        place, found = f"{file.name}, line {number}", found + 1
        # Only ASCII blanks separate: a token may hold a no-break space.
        parts = [part for part in line.rstrip().replace("\t", " ").split(" ") if part]
        if line[0] == " " and _NUMBER.fullmatch(parts[0]) and len(parts) == dim:  # the token is a space
            continue
        dim = dim or len(list(itertools.takewhile(_NUMBER.fullmatch, parts[:0:-1])))
        if dim < 2:
            raise InputError(f"{place} is not a word followed by numbers. Give {WANTED}.")
        word = parts[:-dim]
        try:
            # A token may hold spaces, as "route 66" does, but a decimal at its end is one number too many.
            if not word or (len(word) > 1 and "." in word[-1] and _NUMBER.fullmatch(word[-1])):
                raise ValueError
            row = np.array(parts[-dim:], np.float32)
        except ValueError:
            count = sum(bool(_NUMBER.fullmatch(part)) for part in parts[1:])
            raise InputError(f"{place} has {count} numbers, but {origin} has {dim}. Correct or delete it.") from None
        yield _checked(place, " ".join(word), row)
    if header:
        _check_count(file, int(header[1]), found)


def _binary(file: File) -> Iterator[WordVector]:
    promised, dim = map(int, file.stream.readline().split())
    entry = re.compile(rb"\n?([^ ]{0,2000}) (.{%d})" % (4 * dim), re.DOTALL)
    rest, found = b"", 0
    while chunk := file.stream.read(1 << 20):
        rest, at = rest + chunk, 0
        while match := entry.match(rest, at):
            at, found = match.end(), found + 1
            # The original word2vec cuts long tokens, in mid-character too.
            word = match[1].decode("utf-8", "replace")
            yield _checked(f"{file.name}, word {found}", word, np.frombuffer(match[2], "<f4"))
        rest = rest[at:]
        if len(rest) > 2002 + 4 * dim:
            break
    _check_count(file, promised, found)
    if rest.strip():
        raise InputError(f"{file.name} has bytes left after its last word, so line 1 is wrong. Fetch it again.")


def _keyed_vectors(file: File) -> Iterator[WordVector]:
    from gensim.models import KeyedVectors

    if not Path(file.name).is_file():
        raise InputError(f"{file.name} cannot be read inside an archive. Unpack it first.")
    try:
        loaded = KeyedVectors.load(str(Path(file.name).resolve()))
        vectors = getattr(loaded, "wv", loaded)
        words = vectors.index_to_key
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{file.name} is not a whole gensim .kv file ({error}). Save it again.") from None
    for number, (word, row) in enumerate(zip(words, vectors.vectors, strict=False), 1):
        yield _checked(f"{file.name}, word {number}", str(word), row)


def _is_binary(file: File) -> bool:
    """What follows the first word decides, since the words themselves may hold any byte."""
    start = file.head[:200_000].decode("latin-1")
    if not (header := _HEADER.match(start)):
        return False
    rows = start[header.end() :].lstrip("\r\n")
    last = rows.partition("\n")[0].split()[-2:]
    is_text = len(last) == 2 and all(map(_NUMBER.fullmatch, last))
    return not is_text and re.search("[\x00-\x08\x0e-\x1f]", rows[:4096]) is not None


def _entries(file: File) -> Iterator[WordVector]:
    if file.head.startswith(fasttext.MAGIC):
        return (_checked(file.name, word, row) for word, row in fasttext.word_vectors(file))
    if file.format == "kv":
        return _keyed_vectors(file)
    if _is_binary(file):
        return _binary(file)
    if not (file.source.encoding or file.detected):
        raise InputError(f"{file.name} does not hold {WANTED}. If gensim saved it, set the source's format to kv.")
    file.text.reconfigure(errors="replace")  # a token may be cut in mid-character
    return _text(file)


def read_vectors(source: Source, tally: Tally | None = None) -> Iterator[WordVector]:
    names: list[str] = []

    def only(file: File) -> Iterator[WordVector]:
        names.append(file.name)
        if len(names) > 1:
            raise InputError(f"{source.path} holds several files ({', '.join(names)}). Name one in members.")
        return _entries(file)

    return read_files(source, lambda _: only, WANTED, tally)


def width(source: Source) -> int:
    """The number of dimensions, read from the start of the file alone."""

    def peek(file: File) -> Iterator[int]:
        if file.head.startswith(fasttext.MAGIC):
            yield fasttext.header(file).dim
        elif file.format != "kv":
            dims = [len(row) for _, row in itertools.islice(_entries(file), 1)]
            file.guessed = None  # `import_vectors` warns of the encoding, so this does not
            yield from dims
        elif (at := file.head.find(b"vector_size")) >= 0:
            # The first integer after that key in the pickle. Unpickling would load every word.
            codes = pickletools.genops(file.head[at + len(b"vector_size") :])
            yield next(int(value or 0) for code, value, _ in codes if code.name.startswith("BININT"))
        else:
            yield from (len(row) for _, row in _keyed_vectors(file))

    for dim in read_files(source, lambda _: peek, WANTED):
        return dim
    raise InputError(f"{source.path} is empty. Give {WANTED}.")


def _english(source: Source, entries: Iterable[WordVector]) -> Iterator[WordVector]:
    """ConceptNet Numberbatch names a word /c/LANGUAGE/word."""
    kept = foreign = 0
    for spelling, row in entries:
        concept = re.fullmatch(r"/c/([a-z-]+)/(.+)", spelling) if spelling.startswith("/c/") else None
        if concept and concept[1] != "en":
            foreign += 1
        else:
            kept += 1
            yield concept[2] if concept else spelling, row
    if foreign and not kept:
        raise InputError(f"{source.path} has no words under /c/en/. For another language, remove its /c/…/ prefix.")
    if foreign:
        log.warning(f"Of {source.path}, the words under /c/en/ are used, and {foreign:,} in other languages are not.")


def import_vectors(source: Source, folder: Path) -> None:
    """A word takes its lowercase entry, else its first spelling: these files list frequent words first."""
    described = describe(source)
    folder.mkdir()
    rows: dict[str, int] = {}
    tally = Tally()
    borrowed: set[str] = set()  # words that so far have another spelling's vector
    progress, dim, repeated = Progress("vectors read"), 0, 0
    with (folder / "matrix.f32").open("wb") as matrix:
        for spelling, row in _english(source, read_vectors(source, tally)):
            progress.add()
            word, dim = "_".join(fold(spelling).split()), len(row)  # word2vec's formats allow no space
            if not word:
                continue
            if word not in rows:
                rows[word] = len(rows)
                matrix.write(row.astype(np.float32).tobytes())
                if word != spelling:
                    borrowed.add(word)
            elif word == spelling and word in borrowed:
                borrowed.remove(word)
                matrix.seek(rows[word] * dim * 4)
                matrix.write(row.astype(np.float32).tobytes())
                matrix.seek(0, 2)
            elif word == spelling:
                repeated += 1
    if not rows:
        raise InputError(f"{source.path} holds no vectors. Check the file.")
    if repeated:
        log.warning(f"{source.path} repeats {repeated:,} word(s); the first vector of each is used.")
    log.info(f"{progress.done:,} entries gave {len(rows):,} words of {dim} dimensions")
    card: SpaceCard = {"dim": dim, "words": len(rows), "sources": [described], "entries": progress.done}
    if tally.encodings:
        card["encodings"] = dict(tally.encodings)
    save_words(folder, list(rows), card)
