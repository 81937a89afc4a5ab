import pytest

from core.data.files.as_text import read_as_text
from core.errors import Refusal
from core.features.admin.people_file import PeopleFile
from core.features.admin.typed import values_in
from core.linking.accounts import all_accounts
from core.workspace.file import Mistake


@pytest.fixture
def imported(sayso, tmp_path):
    async def imported(text, encoding="utf-8", skip=()):
        (tmp_path / "people.csv").write_bytes(text.encode(encoding))
        people = PeopleFile.of(read_as_text(tmp_path / "people.csv"), skip)
        try:
            await sayso.direct_changes.make("import_users", people.edit, "operator")
        except Mistake as mistake:
            raise people.locate(mistake) from None
        return {account.email: account for account in await sayso.db.read(all_accounts)}

    return imported


async def test_an_export_from_hr(imported):
    people = await imported(
        "Staff list;;;;;;;\r\n\r\n"
        "Full Name;Work E-Mail;Role;Group(s);Regions;Cost Centre;Status;Hired\r\n"
        'Lead;Lead@Example.com;Builder;"Staff, Regional";"EMEA\r\nSüd";0042;Active;03/04/2026\r\n'
        ";;;;;;;\r\n"
        "Manager;manager@example.com;;regional;NA;1.10;;05/06/2026\r\n"
        "Viewer;viewer@example.com;viewer;n/a;;;Terminated;\r\n",
        "cp1252",
        skip=["hired"],
    )
    lead, manager, viewer = (people[f"{name}@example.com"] for name in ("lead", "manager", "viewer"))

    assert (lead.role, lead.groups) == ("builder", {"staff", "regional"})
    assert lead.attributes == {"regions": ("EMEA", "Süd"), "cost_centre": ("0042",)}
    assert manager.attributes == {"regions": ("NA",), "cost_centre": ("1.10",)}
    assert (viewer.active, viewer.groups) == (False, set())
    assert people["builder@example.com"].groups == {"staff"}
    again = await imported("email\nviewer@example.com\nlead@example.com\n")
    assert again == people


@pytest.mark.parametrize(
    ("last", "why"),
    [
        ("b@example.com,Engineer,,", "line 5: role “Engineer”: Input should be 'viewer'"),
        ("not an address,viewer,,", "line 5: “not an address”"),
        (",viewer,staff,", "line 5: The e-mail address is missing"),
        ("A@example.com,admin,,", "line 5: a@example.com is on line 2 too"),
        ("b@example.com,viewer,R&D,", "line 5: groups “R&D”: A name starts"),
        ("b@example.com,viewer,regional,true", "line 5: In the row filter on orders"),
        ("b@example.com,viewer", "Line 5 of people.csv has 2 values"),
    ],
)
async def test_a_mistake_names_its_line_and_imports_nobody(sayso, imported, last, why):
    with pytest.raises(Refusal, match=why):
        await imported(f'email,role,groups,regions\na@example.com,viewer,regional,"EMEA\nAMER"\n\n{last}\n')
    assert len(await sayso.db.read(all_accounts)) == 4


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("EMEA, North America", ["EMEA", "North America"]),
        ("Korea, Republic of; Japan", ["Korea, Republic of", "Japan"]),
        ('"Korea, Republic of", Japan', ["Korea, Republic of", "Japan"]),
        ("a|b||a", ["a", "b"]),
        ("['a', 'b']", ["a", "b"]),
        ('="007"', ["007"]),
        ("'007", ["007"]),
        ("Côte d'Ivoire", ["Côte d'Ivoire"]),
        (" ", []),
    ],
)
def test_lists_as_people_write_them(text, values):
    assert values_in(text) == values
