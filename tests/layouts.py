"""Small simulated files in the layouts of data that cannot be distributed."""

import random

import numpy as np
from scipy.io import savemat

from synsurp.simulation.grammar import draw_tree


def write_raw_bllip(folder, held_out=5):
    chance = random.Random(0)
    for year, sections in {
        "1987": range(1, 128),
        "1988": range(1, 109),
        "1989": range(10, 42),
    }.items():
        for number in sections:
            name = f"w{year[-1]}_{number:03}"
            section = folder / year / (name.upper() if year == "1988" else name)
            section.mkdir(parents=True)
            count = held_out if number < sections[2] else 2
            trees = (str(draw_tree(chance)).replace("(NP ", "(NP-SBJ#7 ") for _ in range(count))
            text = "".join(f"(S1 {each[:-1]} (S (-NONE- *T*-1))))\n\n" for each in trees)
            (section / f"{name}.000").write_text(text)


def write_zuco_mat(folder, reader, task, sentences):
    """Each sentence is a list of (word, samples or None), or None if it was lost."""
    fields = ["content", "FFD", "GD", "GPT", "TRT", "nFixations"]
    data = np.zeros(len(sentences), [("content", object), ("word", object)])
    for number, sentence in enumerate(sentences):
        words = np.zeros(len(sentence or ()), [(field, object) for field in fields])
        for index, (word, samples) in enumerate(sentence or ()):
            words[index] = (word, *[samples or np.zeros((0, 0))] * 5)
        text = " ".join(word for word, _ in sentence or ())
        data[number] = (text, words if sentence else np.nan)
    place = folder / {"SR": "task1- SR", "NR": "task2 - NR"}[task] / "Matlab files"
    place.mkdir(parents=True, exist_ok=True)
    savemat(place / f"results{reader}_{task}.mat", {"sentenceData": data})
