"""Working out a sum as it is said or written. Everything but a root or pi is an exact fraction."""

import math
import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction

from ..phrases.numbers import parse_exact, parse_ordinal
from ..phrases.runs import runs
from ..tool import ToolError

MAX_CHARACTERS = 300
MAX_DIGITS = 1000

_PRECISE = Context(prec=60)
_PI = Fraction("3.14159265358979323846264338327950288419716939937510")
_SIGNS = {
    r"\bper ?cent\b": "%",
    r"\b(?:raised )?to the power(?: of)?\b|\braised to\b|\*\*": "^",
    r"\bsquared\b|²": "^ 2",
    r"\bcubed\b|³": "^ 3",
    r"\bplus\b|\badded to\b|(?<=[\d)] )add\b": "+",
    r"\b(?:minus|negative|take away|less)\b|(?<=[\d)] )subtract\b|[−–]": "-",
    r"\b(?:times(?: by)?|multipl(?:ied|y) by)\b|(?<![a-z])x(?![a-z])|×": "*",
    r"\b(?:divided? by|over|out of)\b|÷": "/",
    r"\bmod(?:ulo)?\b": "mod",
    r"\b(?:the )?cubed? root(?: of)?\b": "∛",
    r"\b(?:the )?(?:square )?root(?: of)?\b|\bsqrt\b": "√",
    r"\bfactorial\b(?! of)": "!",
    r"\b(?:double|twice)\b": "2 *",
    r"\btriple\b": "3 *",
    r"\bopen (?:bracket|parenthesis)\b": "(",
    r"\bclose (?:bracket|parenthesis)\b": ")",
}
_TOKEN = re.compile(
    r"(?<![\d/^])\d+/\d+(?![\d.]| ?[/^])|\d[\d,]*\d(?:\.\d+)?|\d*\.?\d+|[^\W\d]+(?:'\w+)?|[^\s,]"
)
# Each way to order a sum in words, and the same sum in signs.
_ORDERS = {
    r"(?:subtract|take|deduct) (.+?) (?:away )?(?:from|off) (.+)": r"( \2 ) - \1",
    r"add (.+ %) (?:on )?to (.+)": r"( \2 ) + \1",
    r"multiply (.+) (?:by|and|with|\*) (.+)": r"( \1 ) * ( \2 )",
    r"divide (.+) (?:by|into|in) (.+)": r"( \1 ) / ( \2 )",
    r"how many (?:\*|times) (?:does|can|will) (.+) (?:go|fit) into (.+)": r"( \2 ) / ( \1 )",
    r"(?:the )?remainder (?:of|when) (.+?)(?: is)? / (.+)": r"( \1 ) mod ( \2 )",
    r"(?:increase|raise) (.+) by (.+)": r"( \1 ) + \2",
    r"(?:decrease|reduce|lower) (.+) by (.+)": r"( \1 ) - \2",
    r"(.+) with (?:a )?(\S+ %) (?:off|discount)": r"( \1 ) - \2",
    r"(?:a )?(\S+ %) (?:off(?: of)?|discount on) (.+)": r"( \2 ) - \1",
    r"(?:the )?difference between (.+) and (.+)": r"abs ( ( \1 ) - ( \2 ) )",
    r"(?:the )?factorial of (.+)": r"( \1 ) !",
    r"(?:the )?square(?: of)? (.+)": r"( \1 ) ^ 2",
    r"(?:the )?cube(?: of)? (.+)": r"( \1 ) ^ 3",
    r"halve (.+)": r"( \1 ) / 2",
}
_SEVERAL: dict[str, Callable[[list[Fraction]], Fraction]] = {
    r"(?:add(?: up| together)?|(?:the )?(?:sum|total)(?: of| up)?) (.+?)(?: together| up)?": lambda terms: (
        Fraction(sum(terms))
    ),
    r"(?:the )?product of (.+)": lambda terms: Fraction(math.prod(terms)),
    r"(?:the )?(?:average|mean)(?: of)? (.+)": lambda terms: Fraction(sum(terms), len(terms)),
}


class NotASum(ToolError):
    def __init__(self) -> None:
        super().__init__("I could not read that as a sum. Say it like “15 percent of 80”.")


def in_signs(words: str) -> str:
    """Each number as one token, such as "5/2", and signs for the words that have them."""
    if len(words) > MAX_CHARACTERS:
        raise ToolError(f"That sum is longer than {MAX_CHARACTERS} characters.")
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", words.lower())
    text = re.sub(r"\bto the (\w+(?: \w+)??)(?: power\b|$)", _power, text)
    text = re.sub(r"(?<=\d),(?!\d{3}\b)", " , ", text)
    for spoken, sign in _SIGNS.items():
        text = re.sub(spoken, f" {sign} ", text)
    tokens = _TOKEN.findall(re.sub(r"(?<=[a-z]), ", " ; ", text))
    for run in reversed(runs(tokens, _number)):
        tokens[run] = [str(_number(" ".join(tokens[run])))]
    return " ".join(token for token in tokens if token != ";")


def work_out(signs: str) -> Fraction:
    """Raises `NotASum`, or another `ToolError` for a sum that has no answer."""
    for order, rewritten in _ORDERS.items():
        if said := re.fullmatch(order, signs):
            return _Reader(said.expand(rewritten)).whole()
    for order, combine in _SEVERAL.items():
        if said := re.fullmatch(order, signs):
            terms = re.split(r" (?:and|to) |(?<=\d) (?=\d)", said[1])
            return combine([_Reader(term).whole() for term in terms])
    return _Reader(re.sub(r"(?<=\d) and (?=\d+$)", " + ", signs) if signs.count(" ") == 2 else signs).whole()


def spoken_number(value: Fraction, places: int = 4) -> str:
    """Rounded to `places`, or to as many figures if it is small, and then with "about"."""
    exact = _decimal(value)
    size = exact.adjusted()
    if value and not -10 < size < 30:
        figures = spoken_number(value / Fraction(10) ** size)
        return f"{figures} times 10 to the power of {size}"
    rounded = round(value + Fraction(1, 10**50) * (1 if value > 0 else -1), max(places, places - 1 - size))
    about = "about " * (abs(rounded - value) > Fraction(1, 10**40))
    return f"{about}{_decimal(rounded).normalize(_PRECISE):,f}"


def _power(said: re.Match[str]) -> str:
    return f"^ {place}" if (place := parse_ordinal(said[1])) else said[0]


def _number(words: str) -> Fraction | None:
    """Nobody counts "007", and the "and" of "add 2 and 1/2" joins no number."""
    if words.startswith("and ") or re.match(r"0\d", words) or re.search(r"\d and \d", words):
        return None
    return _PI if words == "pi" else parse_exact(words)


def _decimal(value: Fraction) -> Decimal:
    return _PRECISE.divide(Decimal(value.numerator), Decimal(value.denominator))


def _digits(value: Fraction) -> float:
    return math.log10(max(abs(value.numerator), value.denominator))


def _limit(digits: float | Fraction) -> None:
    if digits > MAX_DIGITS:
        raise ToolError(f"That needs more than {MAX_DIGITS:,} digits, which is too large for me.")


def _raised(base: Fraction, power: Fraction) -> Fraction:
    _limit(Fraction(_digits(base)) * abs(power))
    if power.denominator == 1:
        return base**power.numerator
    if base < 0 and power.denominator % 2 == 0:
        raise ToolError("A negative number has no such root.")
    sign = -1 if base < 0 and power.numerator % 2 else 1
    return (
        sign * Fraction(_PRECISE.power(_decimal(abs(base)), _decimal(power)))
        if base
        else 0 / (power + abs(power))
    )


class _Reader:
    """Recursive descent, from the loosest sign to the tightest."""

    def __init__(self, signs: str) -> None:
        self._tokens = signs.split()
        self._at = 0

    def whole(self) -> Fraction:
        try:
            value = self._sum()
        except ZeroDivisionError:
            raise ToolError("Nothing can be divided by zero.") from None
        except RecursionError:
            raise NotASum from None
        if self._at < len(self._tokens):
            raise NotASum
        return value

    def _next_is(self, *signs: str) -> str:
        token = "".join(self._tokens[self._at : self._at + 1])
        self._at += token in signs
        return token if token in signs else ""

    def _sum(self) -> Fraction:
        value, is_share = self._product()
        while sign := self._next_is("+", "-"):
            term, term_is_share = self._product()
            if term_is_share and not is_share:  # "80 plus 15%" is 92.
                term *= value
            value += term if sign == "+" else -term
        return value

    def _product(self) -> tuple[Fraction, bool]:
        """The value, and whether it is a bare percentage."""
        start, value = self._at, self._share()
        while sign := self._next_is("*", "/", "mod"):
            other = self._share()
            value = value * other if sign == "*" else value / other if sign == "/" else value % other
            _limit(_digits(value))
        return value, self._tokens[start + 1 : self._at] == ["%"]

    def _share(self) -> Fraction:
        value = self._signed()
        is_part = self._tokens[self._at - 1] == "%" or value.denominator > 1
        return value * self._share() if is_part and self._next_is("of") else value

    def _signed(self) -> Fraction:
        match self._next_is("-", "√", "∛", "abs"):
            case "-":
                return -self._signed()
            case "abs":
                return abs(self._signed())
            case "":
                base = self._operand()
                return _raised(base, self._signed()) if self._next_is("^") else base
            case root:
                return _raised(self._signed(), Fraction(1, 2 if root == "√" else 3))

    def _operand(self) -> Fraction:
        if self._next_is("("):
            value = self._sum()
            if not self._next_is(")"):
                raise NotASum
        elif re.fullmatch(
            r"(?:0|[1-9]\d*)(?:/\d+)?", token := "".join(self._tokens[self._at : self._at + 1])
        ):
            value, self._at = Fraction(token), self._at + 1
        else:
            raise NotASum
        if self._next_is("!"):
            if value < 0 or value.denominator > 1:
                raise ToolError("Only a whole number from zero up has a factorial.")
            _limit(value * Fraction(_digits(value)))
            value = Fraction(math.factorial(int(value)))
        return value / 100 if self._next_is("%") else value
