"""What `tagworth help` prints. Django's own commands still run, but are not offered."""

import textwrap

from django.core.management import load_command_class

GROUPS = {
    "Start": ("demo", "serve"),
    "Campaigns": ("import_data", "configure", "add_user", "export_data", "export_recommendations"),
    "Experiments": ("simulate", "relevance"),
    "Operation": ("backup", "restore", "web", "worker", "sweeper", "alive", "test"),
}
NAME_WIDTH = 24


def overview() -> str:
    lines = ["usage: tagworth COMMAND [--help]    (./run COMMAND in a checkout)"]
    for title, names in GROUPS.items():
        lines += ["", title]
        for name in names:
            lines += textwrap.wrap(
                load_command_class("annotation", name).help,
                width=100,
                initial_indent=f"  {name:{NAME_WIDTH}}",
                subsequent_indent=" " * (NAME_WIDTH + 2),
            )
    return "\n".join(lines)
