"""Training scenes: a few photographs, and collages cut from them.

Eight photographs hold few sharp outlines. Shapes of all sizes that hide one another (the "dead
leaves" model of natural images) supply them, in every colour and direction.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIDE = 256
SUPERSAMPLING = 3


def leaf_mask(side: int, rng: np.random.Generator) -> Image.Image:
    mask = Image.new("L", (side, side))
    draw = ImageDraw.Draw(mask)
    points = [(x, y) for x, y in rng.uniform(0, side, (rng.integers(3, 6), 2)).tolist()]
    stroke = int(rng.integers(2, 14))
    match rng.integers(6):
        case 0:
            draw.ellipse((0, 0, side - 1, side - 1), fill=255)
        case 1:
            draw.ellipse((0, 0, side - 1, side * rng.uniform(0.3, 1)), outline=255, width=stroke)
        case 2:
            draw.rectangle((0, 0, side * rng.uniform(0.05, 1), side * rng.uniform(0.05, 1)), 255)
            return mask.rotate(rng.normal(0, 4))
        case 3:
            draw.line(points[:3], fill=255, width=stroke)
        case _:
            draw.polygon(points, fill=255)
    return mask


def leaf_fill(
    side: int, colour: np.ndarray, photographs: list[Image.Image], rng: np.random.Generator
) -> Image.Image:
    """The colour, under a weak or strong texture from one of the photographs."""
    source = photographs[rng.integers(len(photographs))]
    span = min(side / SUPERSAMPLING * rng.uniform(0.5, 2), *source.size)
    left, top = (rng.uniform(0, extent - span) for extent in source.size)
    box = (left, top, left + span, top + span)
    texture = np.asarray(source.resize((side, side), Image.Resampling.BICUBIC, box), np.float32)
    pixels = colour + (texture - texture.mean((0, 1))) * rng.uniform(0, 1) ** 2
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def collage(photographs: list[Image.Image], rng: np.random.Generator) -> Image.Image:
    extent = SIDE * SUPERSAMPLING
    canvas = Image.new("RGB", (extent, extent), "grey")
    contrast = rng.uniform(40, 128)
    saturation = rng.uniform(0, 35)
    sides = np.exp(rng.uniform(np.log(16), np.log(400), 160)).astype(int)
    for side in sides.tolist():
        colour = 128 + rng.uniform(-contrast, contrast) + rng.normal(0, saturation, 3)
        left, top = rng.integers(-side // 2, extent - side // 2, 2).tolist()
        canvas.paste(leaf_fill(side, colour, photographs, rng), (left, top), leaf_mask(side, rng))
    # A lens is never perfectly sharp.
    return canvas.filter(ImageFilter.GaussianBlur(rng.uniform(0, 1.8))).reduce(SUPERSAMPLING)


def crop(photographs: list[Image.Image], rng: np.random.Generator) -> Image.Image:
    """Part of a photograph, somewhat reduced, which also removes the traces of JPEG."""
    source = photographs[rng.integers(len(photographs))]
    scale = rng.uniform(1, 1.8)
    width, height = (min(SIDE, int(extent / scale)) // 2 * 2 for extent in source.size)
    left = rng.uniform(0, source.width - width * scale)
    top = rng.uniform(0, source.height - height * scale)
    box = (left, top, left + width * scale, top + height * scale)
    part = source.resize((width, height), Image.Resampling.LANCZOS, box)
    return part.transpose(Image.Transpose(rng.integers(7)))


def scenes(paths: list[str], count: int, rng: np.random.Generator) -> list[Image.Image]:
    photographs = [Image.open(path).convert("RGB") for path in paths]
    return [(crop if index % 2 else collage)(photographs, rng) for index in range(count)]
