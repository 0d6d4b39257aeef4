#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11"
# ///
"""`transcribe` under default flags beside faster-whisper small: word errors, time, turns, silence and memory."""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from harness import NO_HUB, Bench, Run, Table, total

# The highest word error rate allowed on each set, and the one hoped for.
SETS = {"librispeech": (0.055, 0.035), "fleurs": (0.07, 0.05), "earnings22": (0.08, 0.03)}
PARTS = ["words", "turns", "memory"]


def recordings(bench: Bench, name: str) -> list[Path]:
    """Those that have a reference transcript."""
    files = (bench.corpus / "speech" / name).iterdir()
    return sorted(file for file in files if file.suffix in (".flac", ".ogg") and file.with_suffix(".txt").exists())


def error_rate(bench: Bench, out: Path, name: str) -> float:
    return float(re.findall(r"wer=([\d.]+)", bench.score("score_speech.py", out, bench.corpus / "speech" / name))[-1])


def ours(bench: Bench, *arguments: str | Path, env: dict[str, str] | None = None) -> Run:
    run = bench.run([bench.tool("transcribe"), *arguments], env=env, check=False)
    # A marked span exits 9, and the scorer counts its words as errors.
    if run.code not in (0, 9):
        raise SystemExit(run.stderr.decode(errors="replace"))
    return run


def peer(bench: Bench, out: Path, files: list[Path]) -> Run:
    return bench.run([*bench.script("faster_whisper_peer.py"), "small", out, *files])


def made(bench: Bench, name: str, *arguments: str | int | Path) -> Path:
    path = bench.folder() / name
    bench.run(["ffmpeg", "-nostdin", "-v", "error", *arguments, path])
    return path


def words(bench: Bench, table: Table) -> None:
    peer(bench, bench.folder(), recordings(bench, "fleurs")[:1])
    runs: list[tuple[Run, Run]] = []
    for name, (limit, aim) in SETS.items():
        files, our_out, peer_out = recordings(bench, name), bench.folder("ours"), bench.folder("peer")
        runs.append((ours(bench, "-o", our_out, *files), peer(bench, peer_out, files)))
        rates = [error_rate(bench, out, name) for out in (our_out, peer_out)]
        table.add(f"Errors, {name}", rates[0], rates[1], at_most=limit, aim=aim)
    us, them = (total(side) for side in zip(*runs))
    table.add("Seconds", us.wall, them.wall, peer_name="faster-whisper", at_most=0.6, aim=0.3, of_peer=True)
    table.add("CPU seconds", us.cpu, them.cpu, at_most=0.6, aim=0.3, of_peer=True)
    table.add("Peak MB", us.peak_mb, them.peak_mb, at_most=1600)
    for source in ["anullsrc=r=16000", "anoisesrc=r=16000:c=pink:a=0.01:seed=1"]:
        silence = made(bench, "silence.flac", "-f", "lavfi", "-i", source, "-t", 60)
        run = bench.run([bench.tool("transcribe"), silence], check=False)
        table.check(f"No words for {source.split('=')[0]}", run.code == 6 and not run.stdout, f"exit {run.code}")


def encoder_models(bench: Bench) -> dict[str, Path]:
    """Folders of models with and without the speaker encoder. Its makers' wheel has the hub's file."""
    folders = {"with the encoder": bench.folder("models"), "without": bench.folder("models")}
    for folder in folders.values():
        for model in (bench.work / "models").iterdir():
            if model.suffix in (".gguf", ".onnx"):
                (folder / model.name).symlink_to(model)
    home = bench.peer("--no-deps", "Resemblyzer==0.1.4").parent
    (folders["with the encoder"] / "sv2tts-encoder.pt").symlink_to(next(home.rglob("pretrained.pt")))
    return folders


def turns(bench: Bench, table: Table) -> None:
    folder, cache = bench.corpus / "speech" / "turns", bench.folder("cache")
    call = bench.corpus / "speech" / "speakers" / "phone-2spk.flac"
    alone = [folder / "vox-abjxc.opus", *recordings(bench, "librispeech")]
    for label, models in encoder_models(bench).items():
        env = bench.environment(REACHKIT_MODEL_DIR=models, REACHKIT_CACHE_DIR=cache, REACHKIT_HUGGINGFACE_URL=NO_HUB)
        files = {*folder.glob("*.opus"), call, *alone}
        runs, out = {file: ours(bench, "--json", "--speakers", file, env=env) for file in files}, bench.folder("turns")
        for file, run in runs.items():
            (out / f"{file.stem}.json").write_bytes(run.stdout)
        scores = dict(re.findall(r"(\w+)=([\d.]+)", bench.score("score_turns.py", out, folder)))
        for name, least in {"placed": 0.95, "covered": 0.95, "speakers": 0.9}.items():
            table.add(f"Turns, {name}, {label}", float(scores[name]), at_least=least)
        table.add(f"Words with the right speaker, phone-2spk, {label}", rightly_attributed(call, runs[call]), at_least=0.9)
        table.add(f"Speakers found of the news report's 9, {label}", speakers(runs[folder / "news-3054300.opus"]), at_least=5)
        whole = sum(speakers(runs[file]) == 1 for file in alone)
        table.add(f"Of {len(alone)} single voices, still one, {label}", whole, at_least=len(alone))


def speakers(run: Run) -> int:
    return len({segment["speaker"] for segment in json.loads(run.stdout)["data"]["segments"]})


def rightly_attributed(call: Path, run: Run) -> float:
    """A word belongs to the reference's line that is nearest to its middle. The call has two speakers."""
    rows = [line.split() for line in call.with_suffix(".stm").read_text().splitlines()]
    pairs: Counter[tuple[str, str]] = Counter()
    for segment in json.loads(run.stdout)["data"]["segments"]:
        for word in segment["words"]:
            middle = (word["start"] + word["end"]) / 2
            _, name = min((max(float(row[3]) - middle, middle - float(row[4])), row[2]) for row in rows)
            pairs[segment["speaker"], name] += 1
    labels, names = ({pair[side] for pair in pairs} for side in (0, 1))
    first, second = sorted(names)
    return max(pairs[a, first] + pairs[b, second] * (a != b) for a in labels for b in labels) / pairs.total()


def memory(bench: Bench, table: Table) -> None:
    """The LibriSpeech readers, one after another and over again."""
    readers = recordings(bench, "librispeech")
    inputs = [word for file in readers for word in ("-i", str(file))]
    joined = made(bench, "readers.wav", *inputs, "-filter_complex", f"concat={len(readers)}:v=0:a=1")
    env = bench.environment(REACHKIT_MODEL_DIR=encoder_models(bench)["with the encoder"])
    files = [made(bench, "loop.flac", "-stream_loop", -1, "-i", joined, "-t", seconds) for seconds in (3600, 360)]
    hour, minutes = (ours(bench, "--json", "--speakers", "--no-cache", file, env=env) for file in files)
    table.add("Peak MB, an hour", hour.peak_mb, at_most=1600)
    table.add("The same against six minutes", hour.peak_mb, minutes.peak_mb, at_most=1.1, of_peer=True)
    table.check(f"Its {len(readers)} speakers are found", speakers(hour) == len(readers), str(speakers(hour)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    bench, table = Bench.from_arguments(parser=parser), Table("transcribe")
    # The first run downloads the models: Parakeet for the one clip, and Whisper small for the other.
    clips = recordings(bench, "fleurs")
    ours(bench, "--speakers", clips[0], clips[-1])
    for part in (words, turns, memory):
        if part.__name__ in (bench.options.only or PARTS):
            part(bench, table)
    table.finish()


if __name__ == "__main__":
    main()
