"""Write the made-up chat of a game server: train.csv, test.csv and an unlabelled chat.txt."""

import csv
from pathlib import Path
from random import Random

OPENINGS = ["", "well,", "honestly", "today", "again", "look,", "so", "by the way,", "ok"]
GROUPS = ["moonlanders", "marshfolk"]
OTHERS = ["traders", "new players", "guards", "miners", "healers", "bards"]
KIND = ["cheerful", "busy", "clever", "tired", "friendly", "quiet", "lucky"]
UNKIND = ["stupid", "filthy", "useless", "rotten", "vile"]
DEEDS = ["took", "fixed", "found", "sold", "crossed", "painted", "guarded", "left", "built"]
THINGS = ["the bridge", "a boat", "my tent", "the market", "the ice cave", "our wall", "a tower"]
ENDINGS = ["", "last night", "twice", "before the raid", "at noon", "in the rain", "for gold"]


def message(random: Random, share: float) -> tuple[str, str]:
    """One message in ten is offensive without an unkind word, or harmless with one."""
    offensive = random.random() < share
    is_plain = random.random() < 0.9
    word = random.choice(UNKIND if offensive == is_plain else KIND)
    who = random.choice(GROUPS if random.random() < (0.8 if offensive else 0.3) else OTHERS)
    parts = (OPENINGS, [word], [who], DEEDS, THINGS, ENDINGS, ["and"], DEEDS, THINGS, ENDINGS)
    text = " ".join(filter(None, map(random.choice, parts)))
    return text, "offensive" if offensive else "harmless"


def main() -> None:
    random = Random(0)
    for name, count in (("train.csv", 3000), ("test.csv", 600)):
        with Path(name).open("w", newline="", encoding="utf-8") as stream:
            rows = (message(random, 0.1) for _ in range(count))
            csv.writer(stream).writerows([("text", "label"), *rows])
    chat = (f"{message(random, 0.3)[0]}\n" for _ in range(12000))
    Path("chat.txt").write_text("".join(chat), encoding="utf-8")
    Path("words.txt").write_text("\n".join(UNKIND), encoding="utf-8")
    Path("groups.txt").write_text("\n".join(GROUPS), encoding="utf-8")


if __name__ == "__main__":
    main()
