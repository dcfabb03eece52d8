"""Realistic inputs. The pictures are scikit-image's, which are public domain or CC0."""

import numpy as np
from PIL import Image
from reference import Array
from skimage import data

PROSE = (
    "The harbour town wakes before the sun does. Fishing boats slip out past the lighthouse while "
    "the baker stacks warm loaves in his window, and the first train from the city rattles over "
    "the old iron bridge. By noon the market is loud with people who haggle over oranges, rope "
    "and second-hand books. Nobody there can say why the clock on the town hall runs eleven "
    "minutes late, and nobody wants it mended. In winter, storms close the road for days on end. "
    "Then the school becomes a kitchen, the library stays open all night, and the children learn "
    "to tell the strength of the wind from the sound of the bells. "
)


def pixels(picture: Array, height: int, width: int) -> Array:
    """A picture as 3 x height x width values from 0 to 1."""
    resized = Image.fromarray(picture).convert("RGB").resize((width, height))
    return np.asarray(resized, np.float32).transpose(2, 0, 1) / np.float32(255)


def photos(count: int, height: int = 224, width: int = 224) -> Array:
    """Up to six photographs, normalised by ImageNet's mean and deviation."""
    sources = [data.chelsea, data.astronaut, data.coffee, data.rocket, data.camera, data.brick]
    batch = np.stack([pixels(source(), height, width) for source in sources[:count]])
    mean = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1)
    deviation = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1)
    normalised: Array = (batch - mean) / deviation
    return normalised
