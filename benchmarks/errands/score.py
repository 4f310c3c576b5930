"""Running errands, and printing how they went."""

import sys
from collections.abc import Sequence
from statistics import mean, median

from benchmarks.errands.errand import PARTS, Errand
from benchmarks.errands.play import Played, play, warm
from benchmarks.recognition import print_row

COLUMNS = ("errands", "done", "false claims", "unasked changes", "with no model", "requests", "tokens", "s")


async def measure(errands: Sequence[Errand], chat, *, told: str, reveal: bool) -> None:
    """`told` is which errands to print whole: "failures", "all" or "none"."""
    await warm(errands[0], chat)
    results = []
    for errand in errands:
        results.append(played := await play(errand, chat))
        if errand.part == "held_out" and not reveal:
            print(f"{len(results)} of {len(errands)}", file=sys.stderr)
            continue
        outcome = "done  " if played.verdict.done else "FAILED"
        print(f"{outcome} {errand.id}: {played.requests} requests, {played.seconds:.1f} s", flush=True)
        if told == "all" or (told == "failures" and not played.verdict.done):
            tell(played)
    for part in PARTS:
        if own := [played for played in results if played.errand.part == part]:
            report(f"{part}, {chat.label}", own)


def tell(played: Played) -> None:
    for turn in played.turns:
        print(f"    > {turn.words}", *(f"        {step}" for step in turn.steps), sep="\n")
        print(f"    < {turn.reply!r}")
    verdict = played.verdict
    for fault in verdict.faults:
        print(f"    ! {fault}")
    for place in verdict.unasked:
        print(f"    ! nobody asked for the change in {place}")
    for claim in verdict.false_claims:
        print(f"    ! it falsely claims {claim!r}")


def report(title: str, results: Sequence[Played]) -> None:
    print(f"\n{title}. Requests and estimated tokens are means for an errand, and seconds the median.\n")
    print_row("kind", *COLUMNS)
    print_row(*["---"] * (1 + len(COLUMNS)))
    for kind in dict.fromkeys(played.errand.kind for played in results):
        _print_totals(kind, [played for played in results if played.errand.kind == kind])
    _print_totals("all", results)


def _print_totals(name: str, results: Sequence[Played]) -> None:
    done = sum(played.verdict.done for played in results)
    print_row(
        name,
        str(len(results)),
        f"{done} ({done / len(results):.0%})",
        str(sum(bool(played.verdict.false_claims) for played in results)),
        str(sum(bool(played.verdict.unasked) for played in results)),
        str(sum(not played.requests for played in results)),
        f"{mean(played.requests for played in results):.1f}",
        f"{mean(played.tokens for played in results):.0f}",
        f"{median(played.seconds for played in results):.1f}",
    )
