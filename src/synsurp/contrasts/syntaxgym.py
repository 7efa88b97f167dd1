"""Test suites in SyntaxGym's JSON (Gauthier et al. 2020)."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from synsurp.contrasts.predictions import parse_prediction
from synsurp.contrasts.suites import Sentence, Suite, factors_in_names, usual_contrasts
from synsurp.errors import InputError
from synsurp.files import read_text
from synsurp.text.tokens import visible

_NOT_AVERAGED = ["fgd-embed3", "fgd-embed4", "nn-nv-rpl"]


def averaged_suites(predictions: pd.DataFrame) -> pd.Series:
    """One model's accuracy in the 31 suites that Hu et al. (2020) average, by first prediction."""
    first = predictions.drop_duplicates("suite").set_index("suite")
    return first["accuracy"].drop(_NOT_AVERAGED)


def read_suite(path: Path) -> Suite:
    place = str(path)
    try:
        suite = json.loads(read_text(path))
        if (metric := suite.get("meta", {}).get("metric", "sum")) != "sum":
            raise InputError(f"{path}: its metric is {metric!r}, and only `sum` is known")
        formulas = [str(each["formula"]) for each in suite.get("predictions", [])]
        names = {int(number): str(name) for number, name in suite.get("region_meta", {}).items()}
        sentences, numbers = [], set()
        for item in suite["items"]:
            place = f"{path}, item {item['item_number']}"
            for condition in item["conditions"]:
                sentences.append(_sentence(path.stem, str(item["item_number"]), condition))
                numbers |= {int(region["region_number"]) for region in condition["regions"]}
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{place}: not as a SyntaxGym suite has it: {cause}") from None
    regions = {number: names.get(number, str(number)) for number in sorted(numbers)}
    contrasts = (
        usual_contrasts(factors_in_names(each.condition for each in sentences)) if sentences else {}
    )
    predictions = [parse_prediction(text, path) for text in formulas]
    return Suite(path.stem, str(path), sentences, regions, "total", contrasts, predictions)


def _sentence(suite: str, item: str, condition: dict[str, Any]) -> Sentence:
    name = str(condition["condition_name"])
    sentence = Sentence(item, name, [], [], f"{suite}-{item}-{name}")
    for region in sorted(condition["regions"], key=lambda each: int(each["region_number"])):
        sentence.words.extend(words := list(filter(visible, region["content"].split())))
        sentence.regions.extend([int(region["region_number"])] * len(words))
    return sentence
