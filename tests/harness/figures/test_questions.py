import re

import pytest

STATEMENT = """Date,Description,Amount,Balance
14/03/2024,ACME SALARY,2000.00,2500.00
15/03/2024,TESCO STORES 22,-50.00,2450.00
16/03/2024,NETFLIX.COM,-10.00,2440.00
17/03/2024,TESCO STORES 91,-25.00,2415.00
"""

ANSWERS = {
    "How much did I spend on groceries?": "for Groceries is $100, from 3 entries in the spending table",
    "What does my spending come to for February?": "in February 2024 is $85.50",
    "How much have I spent altogether?": "$1,072",
    "How much went on everything except rent and transport?": "is $160",
    "What did I spend between January 10th and February 3rd?": "$925.50",
    "How many purchases were over fifty dollars?": "has 2 entries",
    "What was my biggest expense in March?": "$34.50, Groceries, Aldi, on 2 March 2024",
    "What did I spend the most on?": "is Rent, with $900",
    "Did I spend more on groceries or eating out?": "$40 more for Groceries",
    "What share of my spending is rent?": "84%",
    "What do I spend a month on average?": "$357.33 a month, over 3 months",
    "When did I last go to Aldi?": "2 March 2024",
    "How many times did I go to the Market?": "has 1 entry for Market",
    "How much did I spend on pets?": "can't find “pets”",
    "Revenue by region, please.": "South, 300; North, 150; West, 150",
    "How many widgets did we sell?": "is 30",
    "How many orders did Bob get?": "has 2 entries for Bob Lee",
    "Which rep sold the most units?": "Bob Lee, with 22",
    "What was the best month for revenue?": "November 2023, with 350",
    "Which region was order 104?": "is West",
    "What's Marta's extension?": "is 214",
    "How old is May?": "for May Wong is 35",
    "Who works in IT?": "May Wong",
    "Who earns the most?": "81,000, Hugo Berg",
    "Whose birthday is in October?": "Marta Diaz and Hugo Berg",
    "What's the average salary in engineering?": "76,500",
    "How many bolts do we have?": "is 120",
    "Where is the hammer?": "Shelf B",
    "How much is unpaid?": "1,250",
}


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
async def test_a_question_is_answered_however_it_is_written(desk, question, expected):
    assert expected in await desk.ask(question)
    assert expected in await desk.ask(re.sub(r"[,.?]", "", question).lower())


async def test_words_that_are_not_all_accounted_for_are_left_to_a_model(desk):
    for words in (
        "How much should I spend on groceries?",
        "How much did I save on groceries?",
        "How much did I spend on groceries or in March?",
        "What did I spend on the second biggest thing?",
        "What's the total price of the inventory?",
        "What's the average salary in the UK?",
        "How old is Tom Cruise?",
        "How many hours are in a day?",
        "What's the date today?",
        "I spent 30 dollars on groceries in total",
        "Add up my spending and delete the file",
        "Chart my spending by month",
    ):
        assert await desk.read(words) is None, words


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["How much did I spend in January?", "in March"], "in March 2024 is $46.50"),
        (["How much did I spend on groceries?", "March", "transport"], "for Transport in March 2024 is $12"),
        (["How much did I spend on groceries?", "the Bistro"], "spending for Bistro is $60"),
        (["How much did I spend on groceries?", "the average"], "$33.33"),
        (["How much did I spend on groceries?", "by shop"], "Aldi, $74.50; Market, $25.50"),
        (["How much did I spend?", "without rent"], "$172"),
        (["How much did I spend on pets?", "rent"], "$900"),
        (["Which region had the most revenue?", "units", "the least"], "West, with 1"),
        (["What's Marta's extension?", "Hugo", "his age"], "age for Hugo Berg is 52"),
    ],
)
async def test_a_follow_up_changes_one_thing(desk, said, expected):
    assert expected in await desk.ask(*said)


async def test_a_fragment_about_something_else_is_no_follow_up(desk):
    last = await desk.read("How much did I spend on groceries?")
    for fragment in ("bread", "ten", "the weather", "that"):
        assert await desk.hearing("ask_table").amend(last, fragment) is None, fragment


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How much did I spend in March?", "is 85, from 3 entries"),
        ("How much came in?", "is 2,000"),
        ("How much did I spend at Tesco?", "is 75"),
        ("What was my biggest purchase?", "is 50"),
        ("What's my balance?", "2,415"),
    ],
)
async def test_a_statement_keeps_money_in_apart_from_money_out(empty, question, expected):
    empty.write({"export.csv": STATEMENT})
    assert expected in await empty.ask(question)


async def test_a_collection_is_answered_from_as_it_is_now(desk):
    desk.track("runs", {"km": "number", "minutes": "number"})
    assert "no entries in the runs table yet" in await desk.ask("How far did I run this week?")
    desk.track("runs", {"km": "number", "minutes": "number"}, (30, 10, 70), (0, 5, 30), (0, 3.5, 15))
    assert "this week is 8.5 km, from 2 entries" in await desk.ask("How far did I run this week?")
    assert "5.28 miles" in await desk.ask("How many miles did I run today?")
    assert "45 minutes" in await desk.ask("How long did I run for today?")
    assert "has 3 entries" in await desk.ask("How many runs have I done?")


async def test_between_two_tables_that_fit_it_asks_which(empty):
    empty.write({"home.csv": "Item,Amount\nFuel,5\n", "work.csv": "Item,Amount\nFuel,7\n"})
    assert "table" not in await empty.read("How much did I spend on fuel?")
    assert "is 7" in await empty.ask("How much did I spend on fuel?", "the work one")


async def test_what_was_left_out_is_said(empty):
    empty.write({"costs.csv": "Item,Amount\nTea,10\nJam,\nRefund,-4\nInk,20\nTotal,26\n"})
    said = await empty.ask("What's the total amount?")
    assert "is 26" in said
    assert all(note in said for note in ("Total", "1 entry with no amount", "1 entry below zero"))


async def test_a_column_that_could_not_be_read_gives_no_figure(empty):
    empty.write({"costs.csv": "Date,Amount\n01/02/2024,5\n03/04/2024,7\n"})
    result = await empty.call("ask_table", **await empty.read("How much did I spend in March?"))
    assert result.status == "error"
    assert "either way round" in result.output


async def test_a_model_may_pass_a_stray_word_but_not_one_that_changes_the_sum(desk):
    stray = await desk.call("ask_table", table="spending", words="how much did I squander on rent")
    assert stray.spoken.startswith("I did not understand “squander”. The amount for Rent is $900")
    for words in ("how much did I save on rent", "how much did I spend on rent in Paris"):
        assert (await desk.call("ask_table", table="spending", words=words)).status == "error"


async def test_a_model_is_told_only_of_tables_that_may_matter(desk):
    async def clues(words):
        return [clue.text for source in desk.session.briefing.sources for clue in await source(words)]

    assert "Table inventory.csv: Item, Quantity, Price, Location" in await clues("Are we short of bolts?")
    assert not any(clue.startswith("Table") for clue in await clues("Tell me a joke"))
