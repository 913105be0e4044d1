"""What an analysis found and how far to trust it: the `summary` of a result and of a job."""

from typing import Any

from pydantic import create_model

from hopmap.aligning.summary import AlignedSummary
from hopmap.graph.summary import InputSummary
from hopmap.placing.summary import PlacedSummary
from hopmap.section import Caveat, Section
from hopmap.stages import STAGES

_FIELDS: dict[str, Any] = {"input": InputSummary}
_FIELDS |= {stage.name: (stage.summary | None, None) for stage in STAGES.values()}
_Sections: Any = create_model("Sections", __base__=Section, **_FIELDS)


class Summary(_Sections):
    """A section is null if its stage did not run."""

    placed: PlacedSummary | None = None
    aligned: AlignedSummary | None = None
    warnings: list[Caveat] = []

    def in_words(self) -> list[str]:
        lines = [
            ("" if number else topic, text)
            for topic in dict.fromkeys(["input", "placed", "aligned", *_FIELDS])
            if (section := getattr(self, topic))
            for number, text in enumerate(section.in_words())
        ]
        lines += [("warning", f"{warning.message} ({warning.code})") for warning in self.warnings]
        width = max(10, *(len(topic) for topic, _ in lines))
        return [f"{topic:<{width}} {text}" for topic, text in lines]
