"""SVG to PNG."""


def to_png(svg: str) -> bytes:
    """Render a canvas's SVG. Its letters are outlines, so no system font is loaded."""
    # Imported late, since most processes never draw.
    from resvg_py import svg_to_bytes

    return svg_to_bytes(svg_string=svg, skip_system_fonts=True)
