"""Runs a program in tmux, and draws its screen as a picture. Needs Pillow and DejaVu Sans Mono."""
import re
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 9, 18, 15, 8
DARK: tuple[Colour, Colour] = ((220, 220, 220), (24, 24, 28))
LIGHT: tuple[Colour, Colour] = ((30, 30, 30), (255, 255, 255))
BASIC: list[Colour] = [(0, 0, 0), (205, 0, 0), (0, 175, 0), (190, 160, 0),
                       (0, 60, 205), (205, 0, 205), (0, 170, 170), (229, 229, 229)]
EIGHTHS = "▏▎▍▌▋▊▉█"
UPRIGHT = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Style:
    text: Colour | None = None
    ground: Colour | None = None
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False


def palette(number: int) -> Colour:
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        return (8 + 10 * (number - 232),) * 3
    red, green, blue = (55 + 40 * level if level else 0
                        for level in ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6))
    return red, green, blue


def restyle(style: Style, parameters: str) -> Style:
    flags = {1: "bold", 2: "dim", 4: "underline", 7: "reverse"}
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        part = "text" if code < 40 else "ground"
        if code == 0:
            style = Style()
        elif code % 20 in flags and code < 30:
            style = replace(style, **{flags[code % 20]: code < 20})
        elif code in (38, 48):
            next(codes)
            style = replace(style, **{part: palette(next(codes))})
        elif 30 <= code < 50:
            style = replace(style, **{part: None if code % 10 == 9 else palette(code % 10)})
    return style


def draw_cell(draw: ImageDraw.ImageDraw, x: int, y: int, character: str, style: Style,
              theme: tuple[Colour, Colour], font: ImageFont.FreeTypeFont) -> None:
    text, ground = style.text or theme[0], style.ground or theme[1]
    if style.reverse:
        text, ground = ground, text
    if style.dim:
        text = tuple((a + b) // 2 for a, b in zip(text, ground))
    draw.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), fill=ground)
    if character in EIGHTHS:
        width = round((EIGHTHS.index(character) + 1) * CELL_WIDTH / 8)
        draw.rectangle((x, y, x + width - 1, y + CELL_HEIGHT - 1), fill=text)
    elif character in UPRIGHT:
        height = round((UPRIGHT.index(character) + 1) * CELL_HEIGHT / 8)
        draw.rectangle((x, y + CELL_HEIGHT - height, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), fill=text)
    else:
        draw.text((x, y), character, font=font, fill=text)
    if style.underline:
        draw.line((x, y + CELL_HEIGHT - 2, x + CELL_WIDTH, y + CELL_HEIGHT - 2), fill=text)


def render(screen: str, columns: int, theme: tuple[Colour, Colour] = DARK) -> Image.Image:
    lines = screen.removesuffix("\n").split("\n")
    size = (columns * CELL_WIDTH + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, theme[1])
    draw = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", FONT_SIZE) for face in ("", "-Bold")]
    style = Style()
    for row, line in enumerate(lines):
        x = MARGIN
        for sequence in re.finditer(r"\x1b\[([\d;]*)m|.", line):
            if sequence[1] is not None:
                style = restyle(style, sequence[1])
                continue
            draw_cell(draw, x, MARGIN + row * CELL_HEIGHT, sequence[0], style, theme, fonts[style.bold])
            x += CELL_WIDTH
    return image


def capture(command: list[str], keys: list[str], columns: int, rows: int, folder: Path) -> str:
    """The screen, with its colours, once the keys are pressed and it has stopped changing."""
    with TemporaryDirectory() as sockets:
        def tmux(*arguments: str) -> str:
            return subprocess.run(["tmux", "-u", "-f", "/dev/null", "-S", f"{sockets}/tmux", *arguments],
                                  check=True, capture_output=True, text=True, cwd=folder).stdout

        def settled() -> str:
            earlier, screen = None, ""
            for _ in range(100):
                time.sleep(0.15)
                earlier, screen = screen, tmux("capture-pane", "-p", "-e", "-N")
                if screen == earlier and screen.strip():
                    break
            return screen

        tmux("new-session", "-d", "-x", str(columns), "-y", str(rows),
             "env", "-u", "NO_COLOR", "TERM=tmux-256color", "LC_ALL=C.UTF-8", *command)
        try:
            screen = settled()
            for key in keys:
                tmux("send-keys", key)
                screen = settled()
            return screen
        finally:
            tmux("kill-server")
