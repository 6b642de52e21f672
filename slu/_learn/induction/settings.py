"""What a run of the learner may vary."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LearnerSettings:
    top_down_rounds: int = 6
    """At most this many; the learner stops sooner when the score stops rising. 0 leaves it bottom-up."""
    variants: int = 20
    """For phone strings, the pronunciations kept of a form: the learned one, then the commonest heard."""
    estimate_accuracy: bool = True
    effort: float = 1.0
    """Scales the number of noisy copies that are made of the recordings."""
    seed: int = 0
    language: str = "en"
