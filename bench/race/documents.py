"""Documents of any length, for timing."""

import io
import textwrap
import zipfile

from .origin import SENTENCES


def csv(rows: int) -> bytes:
    return ("year,ships,work\n" + "".join(f"{1800 + row},{row * 7},dredged\n" for row in range(rows))).encode()


def docx(paragraphs: int) -> bytes:
    body = f"<w:p><w:r><w:t>{SENTENCES}</w:t></w:r></w:p>" * paragraphs
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as package:
        main_part = '<Relationship Id="main" Type="officeDocument" Target="word/document.xml"/>'
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr("_rels/.rels", f"<Relationships>{main_part}</Relationships>")
        package.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return packed.getvalue()


def pdf(pages: int) -> bytes:
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(pages))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {pages} /Kids [{kids}] /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for page in range(pages):
        lines = "".join(f"({line}) ' " for line in textwrap.wrap(SENTENCES[page % 90 :] + SENTENCES * 16, 90))
        stream = f"BT /F 10 Tf 14 TL 72 720 Td {lines}ET"
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {5 + 2 * page} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    file, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer << /Size {size} /Root 1 0 R >>"
    return f"{file}{table}\nstartxref\n{len(file)}\n%%EOF".encode()
