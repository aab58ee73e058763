"""Writes the made-up samples beside this file. No customer, guest or author in them exists."""

import random
from datetime import datetime, timedelta
from pathlib import Path

NOTICE = "# Made up by make.py to show the format. These are not real data."
PRAISE = ["ممتاز", "نظيف", "رائع", "مريح", "هادئ", "جيد جدا"]
BLAME = ["سيئ", "مزعج", "قديم", "ضيق", "متسخ", "دون المستوى"]


def ratings(draw: random.Random) -> list[str]:
    """As McAuley's files of 2014: no header, and grouped by item."""
    leniency = [draw.gauss(0, 0.8) for _ in range(150)]
    rows = []
    for item in range(40):
        quality = draw.gauss(3.7, 1)
        for user in draw.sample(range(len(leniency)), 50):
            stars = min(5, max(1, round(quality + leniency[user] + draw.gauss(0, 0.4))))
            time = 1_356_998_400 + 86_400 * draw.randrange(365)
            rows.append(f"AMADEUP{user:05},B{item:09},{stars}.0,{time}")
    return rows


def reviews(draw: random.Random) -> list[str]:
    things = ["الفندق", "المكان", "السرير", "الحمام", "المطعم"]
    guests = ["زوج", "أسرة", "مسافر منفرد"]
    rooms = ["غرفة مفردة", "غرفة مزدوجة", "جناح"]
    stays = ["أقمت ليلة واحدة", "أقمت ليلتين", "أقمت 3 ليالي", "-"]
    rows = ["no\tHotel name\trating\tuser type\troom type\tnights\treview"]
    for number in range(1, 501):
        stars = draw.choice([1, 2, 4, 5])
        words = [
            draw.choice(PRAISE if draw.random() < (stars - 0.8) / 4.4 else BLAME) for _ in "abc"
        ]
        review = ". ".join(map(" ".join, zip(draw.sample(things, 3), words, strict=True)))
        cells = [number, f"فندق {draw.randint(1, 8)}", stars]
        rows.append(
            "\t".join(map(str, [*cells, *map(draw.choice, (guests, rooms, stays)), review]))
        )
    return rows


def lexicon(_: random.Random) -> list[str]:
    return ["ngram,polarity", *(f"{t},1" for t in PRAISE), *(f"{t},-1" for t in BLAME)]


def tweets(draw: random.Random) -> list[str]:
    """Some topics are praised, and others only reported on, until they trade places."""
    topics = ["nurses", "hospitals", "tests", "schools", "masks", "volunteers", "shops", "buses"]
    praise, plain = ["wonderful", "excellent", "great"], ["here", "ready", "closed", "awful"]
    rows = ["author,created_at,text"]
    for number in range(360):
        time = datetime(2020, 4, 1) + timedelta(hours=2 * number, minutes=draw.randrange(60))
        clauses = []
        for topic in draw.choices(range(len(topics)), range(len(topics), 0, -1), k=2):
            praised = (topic % 3 == 0) ^ (number > 240) ^ (draw.random() < 0.1)
            clauses.append(f"the {topics[topic]} are {draw.choice(praise if praised else plain)}")
        rows.append(f"office {draw.choice('ABC')},{time},{' and '.join(clauses).capitalize()}.")
    return rows


if __name__ == "__main__":
    for make, suffix in ((ratings, "csv"), (reviews, "tsv"), (lexicon, "csv"), (tweets, "csv")):
        text = "\n".join([NOTICE, *make(random.Random(1)), ""])
        Path(__file__).with_name(f"made-up-{make.__name__}.{suffix}").write_text(text, "utf-8")
