"""Files and archives from text or bytes, and the ways in which people save text."""

import io
import tarfile
import zipfile
from email.message import EmailMessage
from xml.sax.saxutils import escape

SAVED = {
    "plain": str.encode,
    "capitals": str.encode,  # in its name
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank rows": lambda text: ("\n" + text.replace("\n", "\n\n") + " \n").encode(),
    "utf-16": lambda text: text.rstrip().encode("utf-16"),
}


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, members):
    """Gives the path of the last one."""
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_bytes(content))
    return folder / name


def tar(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(_bytes(content))
            archive.addfile(member, io.BytesIO(_bytes(content)))
    return stream.getvalue()


def arrow(table, writer):
    """`writer` is pyarrow's `new_stream` or `new_file`."""
    stream = io.BytesIO()
    with writer(stream, table.schema) as opened:
        opened.write_table(table)
    return stream.getvalue()


def ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = ("".join(cell.format(escape(str(value))) for value in row) for row in rows)
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:spreadsheet><table:table table:name="">{table}</table:table></office:spreadsheet>',
        }
    )


def web_archive(page):
    """With a style sheet and a picture, as a browser saves it."""
    archive = EmailMessage()
    archive.set_content(page, subtype="html", cte="quoted-printable")
    archive.add_related("p { color: red }", subtype="css")
    archive.add_related(b"GIF89a", "image", "gif")
    return bytes(archive)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()
