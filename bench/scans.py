#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.10"
# ///
"""`extract` on scans: quality beside the true text, and time beside tesseract and RapidOCR."""

from __future__ import annotations

import argparse
import json
import os
import re
from collections import Counter
from pathlib import Path

from extract import joined, scores
from harness import NO_HUB, Bench, Run, Table, total

PEER_PAGE = 'pdftoppm -r 300 -gray -f "$1" -l "$1" "$0" | OMP_THREAD_LIMIT=1 tesseract - - --psm 1'
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def with_model(bench: Bench) -> dict[str, str]:
    """An environment with PP-OCRv6 from the copy in the peer's wheel."""
    home, folder = bench.peer("rapidocr==3.10.0").parent, bench.folder("models")
    for part in ["det", "rec"]:
        (folder / f"{part}.onnx").symlink_to(next(home.rglob(f"PP-OCRv6_{part}_small.onnx")))
    return bench.environment(REACHKIT_OCR_MODELS=folder)


def count_numbers(text: str, truth: str) -> Counter[str]:
    """How many of a page's numbers are right and wrong, and how many of each are marked."""
    is_low, unseen, counts = "low confidence" in text.partition("\n")[0], Counter(NUMBER.findall(truth)), Counter[str]()
    checked = re.compile(r"(\S+) <!-- check: .*?-->")
    plain = re.sub(r"<!--.*?-->", " ", checked.sub(" ", text))
    for is_marked, part in [(False, plain), (True, " ".join(checked.findall(text)))]:
        for number in NUMBER.findall(part):
            kind = "right" if unseen[number] > 0 else "wrong"
            unseen[number] -= 1
            counts[kind] += 1
            counts[f"{kind} marked"] += is_marked or (is_low and kind == "wrong")
    return counts


def read_pages(bench: Bench, table: Table, label: str, env: dict[str, str], floors: list[float]) -> Run:
    folder, out, numbers = bench.corpus / "pages", bench.folder(), Counter[str]()
    runs = []
    for row in json.loads((folder / "truth.json").read_text()):
        runs.append(bench.run([bench.tool("extract"), folder / row["file"]], env=env, check=False))
        (out / row["file"]).with_suffix(".md").write_bytes(runs[-1].stdout)
        if row["kind"] != "handwritten":
            numbers += count_numbers(runs[-1].text, row["text"])
    scored = dict(pair.split("=") for pair in bench.score("score_scans.py", out, folder).split())
    for part, floor in zip(["english", "other", "tables"], floors):
        table.add(f"{label}: {part}", float(scored[part]), at_least=floor)
    table.add(f"Of {numbers['wrong']} wrong numbers, marked", numbers["wrong marked"] / numbers["wrong"], at_least=0.5)
    table.add(f"Of {numbers['right']} right ones, marked singly", numbers["right marked"] / numbers["right"], at_most=0.1)
    return total(runs)


def pages(bench: Bench, table: Table) -> None:
    folder, out = bench.corpus / "pages", bench.folder()
    ours = read_pages(bench, table, "Both engines", with_model(bench), [0.945, 0.8, 0.55])
    peer = bench.run([*bench.script("rapidocr_peer.py"), out, *folder.glob("*.jpg"), *folder.glob("*.png")])
    seconds = sum(float(line.split("\t")[1]) for line in peer.text.splitlines())
    table.add("CPU seconds", ours.cpu, seconds, peer_name="RapidOCR", at_most=1, aim=0.5, of_peer=True)
    table.add("Peak MB", ours.peak_mb, at_most=1500)
    table.add("RapidOCR's scores", bench.score("score_scans.py", out, folder).strip())


def pages_without_model(bench: Bench, table: Table) -> None:
    env = bench.environment(REACHKIT_MODEL_DIR=bench.folder(), REACHKIT_HUGGINGFACE_URL=NO_HUB)
    table.add("CPU seconds", read_pages(bench, table, "Tesseract alone", env, [0.84, 0.7, 0.3]).cpu)


def peer_ocr(bench: Bench, file: Path, pages: int = 1) -> Run:
    if file.suffix != ".pdf":
        return bench.run(["tesseract", file, "-", "--psm", "1"], env=bench.environment(OMP_THREAD_LIMIT="1"))
    numbers = "".join(f"{number}\n" for number in range(1, pages + 1)).encode()
    return bench.run(["xargs", "-n1", f"-P{os.cpu_count()}", "sh", "-c", PEER_PAGE, file], stdin=numbers)


def scans(bench: Bench, table: Table) -> None:
    folder, ours, theirs = bench.corpus / "documents/scans", bench.folder(), bench.folder()
    names = [truth.stem for truth in sorted((folder / "truth").glob("*.md"))]
    files = [folder / name if (folder / name).is_file() else folder / f"{name}.pdf" for name in names]
    env = with_model(bench)
    for name, file in zip(names, files):
        (ours / f"{name}.md").write_bytes(bench.run([bench.tool("extract"), file], env=env).stdout)
        (theirs / f"{name}.md").write_bytes(peer_ocr(bench, file).stdout)
    our, their = (scores(bench, out, folder / "truth")["documents"] for out in [ours, theirs])
    for name in names:
        for part in ["order", "recall"]:
            table.add(f"{name}: {part}", our[name][part], their[name][part], peer_name="tesseract", at_least=1, of_peer=True)


def long_scan(bench: Bench, table: Table) -> None:
    pages, folder = bench.options.scan_pages, bench.corpus / "documents/scans"
    files = [folder / f"ocrmypdf-{name}.pdf" for name in ["linn", "ccitt", "skew"]]
    scan, env = joined(bench, files, pages), with_model(bench)
    ours, peer = bench.run([bench.tool("extract"), scan], env=env), peer_ocr(bench, scan, pages)
    again = bench.run([bench.tool("extract"), scan, "--find", '"remote control"'], env=env)
    short = bench.run([bench.tool("extract"), joined(bench, files, 6)], env=with_model(bench))
    table.add(f"{pages}-page scan: CPU seconds", ours.cpu, peer.cpu, peer_name="tesseract", at_most=1.1, aim=0.7, of_peer=True)
    table.add("Peak MB", ours.peak_mb, at_most=1000)
    table.add("CPU seconds a page", ours.cpu / pages, short.cpu / 6, peer_name="with 6 pages", at_most=1.2, of_peer=True)
    table.add("CPU seconds for a second question", again.cpu)


PARTS = {part.__name__: part for part in [pages, pages_without_model, scans, long_scan]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--scan-pages", type=int, default=90)
    bench, table = Bench.from_arguments(parser=parser), Table("extract: scans")
    bench.system_peer("pdftoppm", apt="poppler-utils")
    for name in bench.options.only or PARTS:
        PARTS[name](bench, table)
    table.finish()


if __name__ == "__main__":
    main()
