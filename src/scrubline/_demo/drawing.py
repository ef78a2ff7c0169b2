"""Draw a synthetic operation: drifting tissue, and instruments that move over it."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from scrubline._demo.script import PLACES, Script
from scrubline._labels import InstrumentUse

WIDTH, HEIGHT, FPS = 512, 288, 5
_DRIFT = 40
# Colours of the shaft and the tip, and the tip's strokes as (along, across) points from the shaft's end.
_INSTRUMENTS = {
    "grasper": ("#3c4046", "#d5dae0", [[(0, 0), (20, 14), (48, 10)], [(0, 0), (20, -14), (48, -10)]]),
    "hook": ("#15171a", "#fbf6e4", [[(-14, 0), (42, 0), (42, 26)]]),
    "clipper": ("#9aa4ad", "#3d8be8", [[(46, 14), (0, 14), (0, -14), (46, -14)]]),
    "irrigator": ("#2c8f7c", "#a9f0e4", [[(0, 0), (46, 0)], [(8, 0), (40, 20)], [(8, 0), (40, -20)]]),
}


def draw_operation(script: Script, random: np.random.Generator) -> Iterator[NDArray[np.uint8]]:
    tissue, phase = _tissue(random), random.uniform(0, math.tau)
    rows, columns = np.ogrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    light = np.clip(1.25 - 0.55 * (rows**2 + columns**2), 0, 1)[..., None].astype(np.float32)
    for number in range(round(script.timeline.end * FPS)):
        time = number / FPS
        left = round(_DRIFT * (1 + math.sin(0.23 * time + phase)))
        top = round(_DRIFT * (1 + math.cos(0.17 * time + phase)))
        picture = tissue.crop((left, top, left + WIDTH, top + HEIGHT))
        pen = ImageDraw.Draw(picture)
        for use in script.instruments:
            if use.start <= time < use.end and use.position:
                _draw_instrument(pen, use, PLACES[use.position], time + phase)
        pen.text((8, HEIGHT - 18), "SYNTHETIC", fill="white")
        yield (np.asarray(picture) * light).astype(np.uint8)


def _tissue(random: np.random.Generator) -> Image.Image:
    size = WIDTH + 2 * _DRIFT, HEIGHT + 2 * _DRIFT

    def clouds(cells: int) -> NDArray[np.float32]:
        noise = Image.fromarray(random.normal(size=(cells, 2 * cells)).astype(np.float32))
        return np.asarray(noise.resize(size, Image.Resampling.BICUBIC))[..., None]

    flesh, fat = np.array([160, 58, 56]) + random.normal(0, 8, 3), np.array([222, 164, 96])
    fatty = np.clip(0.6 * clouds(3) + 0.2 * clouds(12) - 0.2, 0, 1)
    vessels = np.exp(-((12 * clouds(4) + clouds(20)) ** 2))
    colours = (flesh + fatty * (fat - flesh)) * (1 + 0.07 * clouds(8) + 0.04 * clouds(50) - 0.3 * vessels)
    return Image.fromarray(colours.clip(0, 255).astype(np.uint8))


def _draw_instrument(pen: ImageDraw.ImageDraw, use: InstrumentUse, place: tuple[float, float], time: float) -> None:
    """Points are complex numbers, so that turning one is a product."""
    shaft, metal, strokes = _INSTRUMENTS[use.instrument]
    tremor = 9 * complex(math.sin(1.9 * time + use.start), math.cos(1.3 * time))
    tip = complex(place[0] * WIDTH, place[1] * HEIGHT) + tremor
    port = complex(-80 if place[0] < 0.5 else WIDTH + 80, (2 * place[1] - 0.5) * HEIGHT)
    heading = (tip - port) / abs(tip - port)
    joint = tip - 30 * heading

    def line(points: list[complex], colour: str, width: int) -> None:
        pen.line([(point.real, point.imag) for point in points], colour, width, joint="curve")

    line([port, joint], shaft, 26)
    for stroke in strokes:
        line([joint + heading * complex(*point) for point in stroke], metal, 11)
