"""Plain Python sits beside EML, and either imports the other."""


def align(rows: list[tuple[str, str]]) -> str:
    """Labels go to the left, and figures to the right."""
    label_width = max((len(label) for label, _ in rows), default=0)
    figure_width = max((len(figure) for _, figure in rows), default=0)
    return "".join(f"{label:<{label_width}}  {figure:>{figure_width}}\n" for label, figure in rows)
