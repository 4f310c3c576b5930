import pytest


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("What's 15% of 80?", "That is 12."),
        ("Two point twenty five times four", "That is 9."),
        ("What is 2 + 3 * 4?", "That is 14."),
        ("What's 0.1 plus 0.2?", "That is 0.3."),
        ("Subtract 7 from 50", "That is 43."),
        ("What's the square root of 2?", "That is about 1.4142."),
        ("What's 5 divided by 0?", "Nothing can be divided by zero."),
        (
            "What's 9 to the power of 99999999?",
            "That needs more than 1,000 digits, which is too large for me.",
        ),
        ("12 is what percent of 48?", "That is 25%."),
        ("How many inches are in 3 feet?", "3 feet is 36 inches."),
        ("Convert 100 Celsius to Fahrenheit", "100 degrees Celsius is 212 degrees Fahrenheit."),
        ("How many grams in 2 cups of flour?", "2 cups of flour is about 250 grams."),
        ("Convert 5 miles to kilograms", "I cannot convert miles to kilograms."),
    ],
)
async def test_code_does_the_sum(bench, words, reply):
    assert (await bench.say(words), bench.model.requests) == (reply, [])


async def test_a_sum_goes_on_from_the_last(bench):
    await bench.say("What's 30 times 4?")
    assert await bench.say("And divide that by 5") == "That is 24."


@pytest.mark.parametrize("words", ["What is 9/11?", "What's 42?", "How many miles can I walk in a day?"])
async def test_what_only_looks_like_a_sum_goes_to_the_model(bench, words):
    await bench.say(words)
    assert (len(bench.model.requests), bench.results) == (1, [])
