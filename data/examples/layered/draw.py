"""Draws cat.ora, the layered example. Users never need to run it.

python3 -m venv env
env/bin/pip install pillow==13.1.0 resvg-py==0.6.0
env/bin/python draw.py
"""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import resvg_py
from PIL import Image, ImageChops

# The drawing is 800 units a side.
SIDE_PIXELS = 1600
INK, SKIN, SKIN_INK = "#3b2a4a", "#ffeadd", "#b4766e"
HAIR, HAIR_DARK, HAIR_INK = "#b9a3ee", "#8f78d0", "#58448f"
MOUTH_INK = "#8a3f4a"

DEFINITIONS = """
<linearGradient id="hair" gradientUnits="userSpaceOnUse" x1="0" y1="150" x2="0" y2="620">
<stop stop-color="#c3aef4"/><stop offset=".55" stop-color="#b29aec"/><stop offset="1" stop-color="#f3b4dc"/>
</linearGradient>
<linearGradient id="behind" gradientUnits="userSpaceOnUse" x1="0" y1="200" x2="0" y2="720">
<stop stop-color="#a28bdf"/><stop offset=".5" stop-color="#836cc6"/><stop offset="1" stop-color="#d796cf"/>
</linearGradient>
<linearGradient id="iris" x1="0" y1="0" x2="0" y2="1">
<stop offset=".15" stop-color="#14506e"/><stop offset=".55" stop-color="#1fa3ad"/><stop offset="1" stop-color="#a5f5d6"/>
</linearGradient>
<filter id="soft" x="-1" y="-1" width="3" height="3"><feGaussianBlur stdDeviation="7"/></filter>
"""


@dataclass
class Layer:
    name: str
    # SVG, or the layers of a group, the lowest first.
    content: "str | list[Layer]"
    is_hidden: bool = False
    multiplies: bool = False
    # To what is under it in its group.
    is_clipped: bool = False


def shape(path: str, fill: str, ink: str = "none", width: float = 2.6) -> str:
    pen = f'stroke="{ink}" stroke-width="{width}" stroke-linejoin="round" stroke-linecap="round"'
    return f'<path d="{path}" fill="{fill}" {pen}/>'


def line(path: str, ink: str, width: float = 2.6) -> str:
    return shape(path, "none", ink, width)


def oval(x: float, y: float, across: float, down: float, fill: str, more: str = "") -> str:
    return f'<ellipse cx="{x}" cy="{y}" rx="{across}" ry="{down}" fill="{fill}" {more}/>'


def both(svg: str) -> str:
    return f'{svg}<g transform="matrix(-1 0 0 1 800 0)">{svg}</g>'


def twice(svg: str) -> str:
    """For what is not mirrored, as the light in the eyes."""
    return f'{svg}<g transform="translate(126)">{svg}</g>'


def mouth(name: str, path: str, tongue_y: float, teeth_y: float = 0) -> Layer:
    inside = oval(400, tongue_y + 12, 17, 12, "#f58b98") + shape(f"M360 400H440V{teeth_y or 400}H360Z", "#fff")
    clip = f'<clipPath id="lips"><path d="{path}"/></clipPath><g clip-path="url(#lips)">{inside}</g>'
    return Layer(name, shape(path, "#a23c50") + clip + line(path, MOUTH_INK, 2.2), is_hidden=True)


def hair_behind() -> Layer:
    mass = (
        "M400 112C290 112 222 190 216 310C212 400 190 470 180 560C175 620 190 670 216 700C214 680 218 664 224 652"
        "C234 690 256 716 286 728C276 708 276 690 280 676L400 660L520 676C524 690 524 708 514 728"
        "C544 716 566 690 576 652C582 664 586 680 584 700C610 670 625 620 620 560C610 470 588 400 584 310"
        "C578 190 510 112 400 112Z"
    )
    strands = line("M240 400C232 490 212 560 224 652M272 470C262 550 256 610 280 676", HAIR_INK, 1.8)
    return Layer("Back hair", shape(mass, "url(#behind)", HAIR_INK) + both(strands))


def body() -> Layer:
    hood = shape("M400 500C340 486 286 506 282 548C300 600 500 600 518 548C514 506 460 486 400 500Z", "#e9d9c8", INK)
    neck = shape("M370 430V512C366 528 352 536 340 540L400 610L460 540C448 536 434 528 430 512V430Z", SKIN, SKIN_INK)
    shadow = shape("M371 430V492Q400 520 429 492V430Z", "#f3c4b8")
    jumper = "M400 586L330 540C270 556 228 574 210 640C196 700 190 750 186 806H614C610 750 604 700 590 640C572 574 530 556 470 540Z"
    collar = shape("M400 590C372 566 352 540 346 516C310 516 284 530 280 552C300 596 356 612 400 590Z", "#fff6ea", INK)
    seams = line("M272 690C278 730 278 770 274 806M236 742q14 10 30 8", INK, 2.2)
    paw = oval(480, 722, 17, 13, "#fff6ea") + "".join(
        oval(x, y, 6, 8, "#fff6ea") for x, y in ((459, 704), (473, 695), (488, 695), (501, 704))
    )
    shading = both(shape("M186 806C196 700 200 620 240 580C226 660 232 740 240 806Z", "#cfc8e8"))
    shading += shape(
        "M280 556C300 630 360 630 400 612C440 630 500 630 520 556C500 596 444 612 400 590C356 612 300 596 280 556Z",
        "#cfc8e8",
    )
    return Layer(
        "Body",
        [
            Layer("Neck", hood + neck + shadow),
            Layer("Jumper", shape(jumper, "#62c4c9", INK) + both(seams + collar) + paw),
            Layer("Shading", shading, multiplies=True, is_clipped=True),
        ],
    )


def eyes() -> Layer:
    white = shape(
        "M303 352C306 326 326 316 344 318C360 320 370 332 371 350C371 370 360 383 339 383C318 383 305 372 303 352Z",
        "#fff",
    )
    shade = shape("M303 352C306 326 326 316 344 318C360 320 370 332 371 350C356 332 320 332 303 352Z", "#d9d4f0")
    iris = oval(339, 351, 22.5, 30, "url(#iris)", 'stroke="#173a5a" stroke-width="2"') + oval(
        339, 349, 9, 15, "#10304c"
    )
    iris += oval(339, 370, 11, 6, "#e2ffe9", 'opacity=".6"')
    glints = oval(328, 338, 7.5, 8.5, "#fff") + oval(349, 362, 3.4, 3.4, "#fff")
    upper = shape(
        "M374 346C370 324 358 312 340 311C324 310 312 316 304 326L292 322L297 335L288 337C296 342 300 350 304 362"
        "C305 336 322 323 341 324C356 325 367 332 374 346Z",
        INK,
    )
    lower = shape("M320 380Q339 389 357 380Q339 385.500 320 380Z", INK, INK, 1.2)
    return Layer(
        "Eyes",
        [
            Layer("Eye white", both(white + shade)),
            Layer("Iris", both(iris) + twice(glints), is_clipped=True),
            Layer("Lashes", both(upper + lower)),
        ],
    )


def mouths() -> Layer:
    return Layer(
        "Mouth",
        [
            Layer("Closed", line("M383 419Q391 428 400 421Q409 428 417 419", MOUTH_INK, 2.4)),
            mouth("A", "M381 416Q400 420 419 416C420 438 410 448 400 448C390 448 380 438 381 416Z", 433, 422),
            mouth("I", "M377 417Q400 421 423 417Q417 432 400 432Q383 432 377 417Z", 428, 425),
            mouth("U", "M400 417C411 417 411 434 400 434C389 434 389 417 400 417Z", 427),
            mouth("E", "M379 417Q400 420 421 417Q418 439 400 439Q382 439 379 417Z", 430, 423),
            mouth("O", "M400 414C419 414 418 446 400 446C382 446 381 414 400 414Z", 433),
        ],
    )


def hair_in_front() -> list[Layer]:
    side = shape(
        "M286 210C250 270 246 360 254 430C258 490 266 540 296 584C290 556 292 536 296 516C300 530 308 540 318 546C296 470 286 380 300 280Z",
        "url(#hair)",
        HAIR_INK,
    )
    side += line("M270 330C268 400 276 470 296 516", HAIR_DARK, 1.8)
    bangs = (
        "M400 122C310 122 250 180 252 280C252 310 260 336 272 356C274 326 280 300 292 278C294 296 300 308 310 318"
        "C312 294 322 268 338 248C340 276 350 298 366 312C364 292 368 272 376 254C380 290 392 318 410 334"
        "C408 306 416 280 428 254C434 278 442 296 456 308C456 286 460 266 464 248C478 268 488 292 490 318"
        "C500 308 506 296 508 278C520 300 526 326 528 356C540 336 548 310 548 280C550 180 490 122 400 122Z"
    )
    parting = line(
        "M338 248C342 210 356 176 380 152M376 254Q380 206 394 170M428 254Q428 206 412 166M464 248C460 210 446 176 422 152M292 278Q300 222 330 180M508 278Q500 222 470 180",
        HAIR_DARK,
        1.8,
    )
    gleam = "".join(
        f'<g transform="rotate({(400 - x) / 5} {x} {y})">{oval(x, y, across, 13, "#efe6ff")}</g>'
        for x, y, across in (
            (300, 212, 4),
            (318, 200, 7),
            (354, 190, 5),
            (368, 188, 3),
            (402, 186, 7),
            (440, 190, 4),
            (478, 199, 7),
            (498, 211, 4),
        )
    )
    return [
        Layer("Ahoge", shape("M394 144C384 92 404 58 452 60C424 70 408 94 408 144Z", "#c3aef4", HAIR_INK)),
        Layer("Side hair", both(side)),
        Layer("Bangs", shape(bangs, "url(#hair)", HAIR_INK) + parting + gleam),
    ]


def layers() -> list[Layer]:
    ear = shape("M258 232C232 180 228 112 244 62C294 78 340 116 362 160Z", HAIR, HAIR_INK)
    ear += shape("M268 200C254 166 251 124 258 90C288 104 314 126 330 152Z", "#ffc9dc")
    ear += shape("M270 206L262 166L278 174L274 144L294 162L298 138L326 160Z", "#fff")
    face = shape(
        "M400 160C310 160 270 220 272 310C273 350 278 384 294 410C316 444 366 470 400 474C434 470 484 444 506 410C522 384 527 350 528 310C530 220 490 160 400 160Z",
        SKIN,
        SKIN_INK,
    )
    cheeks = both(oval(316, 402, 22, 10, "#ffb3b3", 'filter="url(#soft)"'))
    blush = both(
        oval(318, 400, 32, 15, "#ff8fa3", 'filter="url(#soft)"')
        + line("M304 406l6-11m8 11l6-11m8 11l6-11", "#e8607c", 2)
    )
    bow = shape("M400 596C380 574 352 572 350 596C352 622 380 618 400 596Z", "#ff7f9c", INK)
    tails = shape("M398 598C384 630 372 664 360 694L378 688L388 704C396 668 400 634 402 598Z", "#f2678a", INK)
    happy = shape("M298 364C310 330 358 326 374 360C354 340 318 342 298 364Z", INK, INK, 3)
    cross = shape("M310 278Q342 284 370 306Q340 292 310 278Z", HAIR_INK, HAIR_INK, 3)
    rim = oval(335, 356, 50, 44, "#ffffff22", 'stroke="#c2566f" stroke-width="4"') + line(
        "M285 350L268 340M385 350Q392 344 400 344", "#c2566f", 4
    )
    return [
        hair_behind(),
        body(),
        Layer("Ribbon", both(tails + bow) + oval(400, 597, 10, 11, "#ffd766", f'stroke="{INK}" stroke-width="2.6"')),
        Layer(
            "Head",
            [
                Layer("Ears", both(ear)),
                Layer("Face", face + cheeks),
                Layer("Blush", blush, is_hidden=True, multiplies=True),
                Layer("Nose", line("M401 391l-3 5", SKIN_INK, 2.4)),
                eyes(),
                Layer("Happy eyes", both(happy), is_hidden=True),
                mouths(),
                Layer("Glasses", both(rim), is_hidden=True),
                *hair_in_front(),
                Layer("Brows", both(shape("M310 294Q336 278 364 288Q336 283 310 294Z", HAIR_INK, HAIR_INK, 2.4))),
                Layer("Angry brows", both(cross), is_hidden=True),
            ],
        ),
    ]


def painted(svg: str) -> Image.Image:
    size = f'width="{SIDE_PIXELS}" height="{SIDE_PIXELS}" viewBox="0 0 800 800"'
    page = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><defs>{DEFINITIONS}</defs>{svg}</svg>'
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=page)))).convert("RGBA")


def store(archive: zipfile.ZipFile, name: str, picture: Image.Image) -> None:
    with archive.open(zipfile.ZipInfo(name), "w") as file:
        picture.save(file, "png", optimize=True)


def write(archive: zipfile.ZipFile, stack: ElementTree.Element, own: list[Layer]) -> Image.Image:
    """Returns the layers flattened."""
    flat = Image.new("RGBA", (SIDE_PIXELS, SIDE_PIXELS))
    for layer in own:
        node = ElementTree.Element("layer" if isinstance(layer.content, str) else "stack", name=layer.name)
        stack.insert(0, node)
        if isinstance(layer.content, str):
            picture, source = painted(layer.content), f"data/{len(archive.filelist)}.png"
            corners = picture.getbbox() or (0, 0, 1, 1)
            store(archive, source, picture.crop(corners))
            node.attrib |= {"src": source, "x": str(corners[0]), "y": str(corners[1])}
        else:
            picture = write(archive, node, layer.content)
        node.set("visibility", "hidden" if layer.is_hidden else "visible")
        node.set("composite-op", "svg:multiply" if layer.multiplies else "svg:src-over")
        if layer.is_clipped:
            node.set("alpha-preserve", "true")
        if layer.is_hidden:
            continue
        if layer.is_clipped:
            colors = picture.convert("RGB")
            mixed = ImageChops.multiply(flat.convert("RGB"), colors) if layer.multiplies else colors
            inside = Image.composite(mixed, flat.convert("RGB"), picture.getchannel("A"))
            flat = Image.merge("RGBA", (*inside.split(), flat.getchannel("A")))
        else:
            flat.alpha_composite(picture)
    return flat


def main() -> None:
    with zipfile.ZipFile(Path(__file__).with_name("cat.ora"), "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), "image/openraster")
        image = ElementTree.Element("image", version="0.0.5", w=str(SIDE_PIXELS), h=str(SIDE_PIXELS))
        flat = write(archive, ElementTree.SubElement(image, "stack"), layers())
        archive.writestr(zipfile.ZipInfo("stack.xml"), ElementTree.tostring(image))
        store(archive, "mergedimage.png", flat)
        store(archive, "Thumbnails/thumbnail.png", flat.resize((256, 256)))


if __name__ == "__main__":
    main()
