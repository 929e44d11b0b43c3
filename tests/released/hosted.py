"""Print, as JSON, what the pages show under this process's KPCA_LAB_* settings, which are read only once."""

import json
import sys
import tomllib

from released.cases import SAVED
from support.pages import text, visit


def seen(app):
    return {
        "text": text(app),
        "alerts": [text(app, "alert"), *(box.value for box in (*app.warning, *app.error))],
        "plots": len(app.get("plotly_chart")),
        "uploaders": len(app.get("file_uploader")),
        "query": dict(app.query_params),
    }


def steps():
    """Each saved step, by its lesson's name and its number."""
    return {
        f"{path.stem} {number}": step
        for path in sorted(SAVED.glob("lessons/*.toml"))
        for number, step in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["step"], 1)
    }


def main():
    shown = {"m": seen(visit("spectrum", m="70000", band="false", components="5"))}
    for name in steps():
        lesson, number = name.split()
        app = visit("lessons", lesson=lesson, step=number)
        shown[name] = seen(app)
        shown[f"{name} revealed"] = seen(app.button("reveal").click().run())
    for file in sys.argv[1:]:
        shown[file] = seen(visit("your_data", table=f"shared/{file}", components="2"))
    json.dump(shown, sys.stdout)


if __name__ == "__main__":
    main()
