"""Documents to search, and the examples of docs/search.md."""

import io
import re

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from support import world
from support.project import ROOT

FILLER = world.documents(7, ["zoo", "net", "sky"], 60, words=40)
DOCUMENTS = {
    **{f"filler {at}": text for at, text in enumerate(FILLER)},
    "long": " ".join([*FILLER, "The last page tells of glaciers."]),
    "copy": FILLER[0],
    "emoji": "🦓",
    "blank": " ",
    "=formula": "=SUM(quokka) \x1b[2J",
}


def pdf(*pages):
    stream = io.BytesIO()
    with PdfPages(stream) as file:
        for text in pages:
            figure = Figure()
            figure.text(0.05, 0.9, text, size=3)
            file.savefig(figure)
    return stream.getvalue()


def papers():
    """The words "heat flow in slabs" are on the last page of one."""
    others = {f"papers/{at}.pdf": pdf(*FILLER[at : at + 2]) for at in (2, 4)}
    return others | {"papers/slabs.pdf": pdf(FILLER[0], FILLER[1], "On the flow of heat in a slab.")}


def example(language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/search.md").read_text("utf-8"), re.S)
    return next(block for block in blocks if containing in block)
