MESSY = """CREATE TABLE messy AS FROM (VALUES
    (' Berlin ', '01067', '1,200.50', '2026-01-31', 'NA', 'aB', '03/04/2026'),
    ('Berlin', '01067', '1,200.50', '2026-01-31', 'NA', 'aB', '03/04/2026'),
    ('BERLIN', '80331', 'none', 'N/A', 'DE', 'Ab', '05/04/2026'),
    ('  ', '00800', '7.25', '2026-02-01', 'x1', 'c', NULL),
    ('Paris', '75001', '8', '2026-02-02', 'X1', 'd', NULL)
) AS t(city, area, amount, day, country, user_id, due)"""


async def test_cleaning_counts_each_fix_and_leaves_codes_alone(office):
    await office.land(MESSY)
    card = await office.run("clean messy")

    assert card.findings[:5] == (
        "Trimmed spaces in 1 cell.",
        "Set 3 blank or placeholder cells to NULL.",
        "Gave 1 cell the letter case of the commonest spelling.",
        "Removed 1 duplicate row.",
        "Converted 2 columns from text: amount (decimal) and day (date).",
    )
    assert "Kept due as text, because its values can be read in two ways." in card.findings
    assert await office.rows("FROM my.messy_clean") == [
        ("Berlin", "01067", "1200.50", "2026-01-31", "NA", "aB", "03/04/2026"),
        ("Berlin", "80331", None, None, "DE", "Ab", "05/04/2026"),
        (None, "00800", "7.25", "2026-02-01", "x1", "c", None),
        ("Paris", "75001", "8.00", "2026-02-02", "X1", "d", None),
    ]
    assert len(await office.rows("FROM messy")) == 5


async def test_a_cleaned_copy_obeys_grants_and_keeps_rows_that_a_mask_makes_alike(office):
    await office.apply("grants: [{to: staff, tables: [salaries], masks: {team: redact, annual_pay: null}}]")
    card = await office.run("clean salaries")

    assert "Did not look for duplicate rows" in card.findings[-1]
    assert await office.rows("FROM salaries_clean") == [("***", None)] * 2
    await office.apply("grants: []")
    assert office.tables() == set()


async def test_an_empty_table_can_be_cleaned(office):
    await office.land("CREATE TABLE t AS FROM products LIMIT 0")

    assert "Nothing needed cleaning" in (await office.run("clean t")).findings[0]


def test_ordinary_requests_are_not_read_as_commands(sayso):
    for text in ("clean up", "clean this table", "clean it", "publish the results to the team"):
        assert sayso.registry.read_command(text) is None
