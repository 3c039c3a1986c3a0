"""From format 1, which had a folder for each part and set pages beside places in `public/`.

Each table changes in one commit, and the format's version last, so a run can be killed anywhere.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from datadiet.store import files, schemas
from datadiet.store.catalog import read_table
from datadiet.store.commit import Commit
from datadiet.store.home import FORMAT_VERSION, ZONES, Home
from datadiet.store.models import Model
from datadiet.store.rewrite import rewrite
from datadiet.store.sql import literal
from datadiet.store.tables import File, Part, Table

PART_FOLDER = re.compile(r"\d{4}-\d\d-\d\d(T\d\d|-undated)_\d+(_\w+)?")
OLD_STATE = ("seen", "reopened", "finished_batch", "first_open_day", "catalogs")
COUNTRY = ("continent", "country", "country_code")


@dataclass(frozen=True)
class Rules:
    """What old rows are held to. `secret` and `special_page` are the dbt project's patterns."""

    protected: list[str]
    settings: Mapping[str, Any]
    secret: str
    special_page: str

    def shown_title(self, title: str) -> str:
        """SQL for what an old title becomes. A page that the site lists is no secret."""
        listed = self.settings["public_pages"]
        is_listed = (
            f"regexp_full_match({title}, {literal(listed)})"
            if listed
            else str(listed is None and self.settings["site"] == "wikimedia")
        )
        return f"""case
            when regexp_matches({title}, {literal(self.special_page)})
                then split_part({title}, '/', 1)
            when starts_with({title}, '/') and not {is_listed}
                and regexp_matches({title}, {literal(self.secret)}) then 'Redacted'
            else {title}
        end"""


def migrate(
    home: Home, models: Mapping[str, Model], rules: Rules, say: Callable[[str], None]
) -> None:
    stored = [model for model in models.values() if model.is_stored]
    if home.state["format_version"] < FORMAT_VERSION:
        say(f"Migrating {home.path} to format {FORMAT_VERSION}. It is safe to interrupt.")
        files.remove(home.scratch)
        for zone in ZONES:
            for name in home.table_names(zone):
                merge_parts(home, home.table(zone, name), models.get(name))
        say("  Each table's parts are now in few files.")
    for model in stored:
        # A table may become less open at any time. To become more open, it must be audited anew.
        if model.zone == "retained" and (home.path / "public" / model.name).exists():
            home.move_table(model.name, "public", "retained")
            say(f"  {model.name} has moved from public/ to retained/.")
    if home.state["format_version"] < FORMAT_VERSION:
        for model in (m for m in stored if m.schema and not m.has_tables_of_its_own):
            table = home.table(model.zone, model.name)
            if (
                table.files
                and model.schema
                and not any(schemas.refusals(table, model, model.schema))
            ):
                schemas.conform(table, model, model.schema, is_migrating=True)
                protect_countries(home, model, rules.protected if model.zone == "public" else [])
                hide_titles(home, model, rules)
                name_outdated_rows(table, model, say)
        say("  Titles that look like secrets now read Redacted. Special pages keep their name.")
        say("  Protected countries now read Redacted in public/. All totals are as they were.")
        home.state = {name: value for name, value in home.state.items() if name not in OLD_STATE}
        home.state["format_version"] = FORMAT_VERSION
        home.save()


def merge_parts(home: Home, table: Table, model: Model | None) -> None:
    folders = {
        Part.named(f.name): f for f in table.folder.iterdir() if PART_FOLDER.fullmatch(f.name)
    }
    parts = set(folders)
    if table.is_private and (model is None or model.storage == "scratch"):
        parts = set()
    elif model and not model.grows:  # A killed run could leave a part beside its successor.
        parts = set({part.period: part for part in sorted(parts)}.values())
    elif model and model.owner is not model:  # Or a release's other tables without the release.
        owner = home.table(model.owner.zone, model.owner.name)
        parts &= owner.parts | {
            Part.named(n) for n in files.names(owner.folder) if PART_FOLDER.fullmatch(n)
        }
    if folders:
        commit = Commit(home)
        held = [
            File.of_one(path, part)
            for part in sorted(parts)
            for path in files.parquet_files(folders[part])
        ]
        commit.add(table, parts, held)
        commit.removals += folders.values()
        commit.apply()


def protect_countries(home: Home, model: Model, codes: list[str]) -> None:
    table = home.table(model.zone, model.name)
    if table.files and "country_code" in table.schema.names and codes:
        # A country that was too rare to show may be a protected one, so its continent goes as well.
        is_protected = f"country_code in ({', '.join(map(literal, ['Redacted', *codes]))})"
        shown = {name: f"if({is_protected}, 'Redacted', {name})" for name in COUNTRY}
        commit = Commit(home)
        rewrite(commit, table, shown, sums=model.named("measure"), where=is_protected)
        commit.apply()


def hide_titles(home: Home, model: Model, rules: Rules) -> None:
    """The release's own rows follow, as the gate compares the marts with them."""
    table = home.table(model.zone, model.name)
    if model.zone != "private" and "page_title" in model.named("page"):
        shown = rules.shown_title("page_title")
        where, values = f"{shown} != page_title", {"page_title": shown}
    elif {"page", "shows_title", "folder"} <= set(table.schema.names):
        shown = rules.shown_title("page")
        where = f"(shows_title and {shown} != page)"
        values = {
            "shows_title": f"shows_title and not {where}",
            "folder": f"if({where}, nullif({shown}, 'Redacted'), folder)",
        }
    else:
        return
    commit = Commit(home)
    rewrite(commit, table, values, model.named("measure") * (not table.is_private), where)
    commit.apply()


def name_outdated_rows(table: Table, model: Model, say: Callable[[str], None]) -> None:
    """Rows that today's rules would not keep stay, as removing them is for the user to decide."""
    if outdated := model.meta.get("outdated"):
        with schemas.local_database() as db:
            rows = len(db.sql(f"from {read_table(table.folder)} where {outdated['where']}"))
        if rows:
            say(f"  {outdated['says'].format(rows=f'{rows:,}')}")
