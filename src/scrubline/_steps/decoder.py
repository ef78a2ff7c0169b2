"""From a recording's logits to its steps, with the grammar's help."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat
from scipy.ndimage import uniform_filter1d
from scipy.special import log_softmax, logit

from scrubline._steps.grammar import Grammar
from scrubline._steps.markov import Chain, Floats
from scrubline._steps.network import Logits

# Neighbouring frames err together, so a run of typical length counts as this many independent looks.
_LOOKS_PER_RUN = 13
# With no future to lean on, the decoder must believe the frames sooner.
_ONLINE_TRUST = 2
# A recording is clear if this share of its frames agree with a first decoding. Its frames then count for more.
_CLEAR_AGREEMENT = 0.85
_CLEAR_TRUST = 3
# A recording is taken for a whole operation if a first decoding finds these shares of the steps and of their time.
_WHOLE_STEP_SHARE = 2 / 3
_WHOLE_TIME_SHARE = 0.8
# A new patient makes some steps look likelier throughout. Half of that bias is divided out: all of it
# would make every step equally common.
_BIAS_REMOVED = 0.5
_SURE = 1e-4


@dataclass(frozen=True)
class Decoding:
    """One row a sample."""

    steps: NDArray[np.intp]
    cues: Floats
    """Signs that the step is right, as log-odds: the decoder's own belief, and that of the frames around."""


class Decoder(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    fps: PositiveFloat
    grammar: Grammar
    usual_logits: tuple[float, ...]
    """The linear classifier's mean logits over a training operation."""
    correction_share: float

    def combine(self, logits: Logits) -> Floats:
        return logits.frame + self.correction_share * logits.correction

    def online(self, logits: Logits, times: Floats) -> Decoding:
        """No row depends on a later sample, or on how many there are."""
        evidence = log_softmax(self.combine(logits), axis=1)
        chain = Chain.of(self.grammar, self.fps, whole_start=True, whole_end=False)
        beliefs = chain.filter(self._on_grid(evidence, times, _ONLINE_TRUST))[self._samples(times)]
        return self._decoding(beliefs, evidence, causal=True)

    def offline(self, logits: Logits, times: Floats) -> Decoding:
        combined = self.combine(logits)
        evidence = _without_bias(combined)
        beliefs = self._smooth(evidence, times, whole=False)
        first_steps = beliefs.argmax(1)
        if (first_steps == combined.argmax(1)).mean() >= _CLEAR_AGREEMENT:
            beliefs = self._smooth(evidence, times, whole=False, trust=_CLEAR_TRUST)
        elif self._is_whole(first_steps):
            # Centring removes what is peculiar to the patient, but from a part it would remove the steps themselves.
            evidence = _without_bias(combined - combined.mean(0) + self.usual_logits)
            beliefs = self._smooth(evidence, times, whole=True)
        return self._decoding(beliefs, evidence, causal=False)

    @property
    def _typical_run(self) -> float:
        """In samples."""
        return float(np.median(self.grammar.run_seconds)) * self.fps

    def _is_whole(self, steps: NDArray[np.intp]) -> bool:
        shares = np.array(self.grammar.time_shares)
        found = shares[np.unique(steps)]
        return len(found) >= _WHOLE_STEP_SHARE * len(shares) and found.sum() >= _WHOLE_TIME_SHARE

    def _smooth(self, evidence: Floats, times: Floats, *, whole: bool, trust: float = 1) -> Floats:
        chain = Chain.of(self.grammar, self.fps, whole_start=whole, whole_end=whole)
        return chain.smooth(self._on_grid(evidence, times, trust))[self._samples(times)]

    def _samples(self, times: Floats) -> NDArray[np.intp]:
        return np.rint((times - times[0]) * self.fps).astype(np.intp)

    def _on_grid(self, evidence: Floats, times: Floats, trust: float) -> Floats:
        """Weighted evidence for every sample time. Where there is no picture, time passes without any."""
        samples = self._samples(times)
        grid = np.zeros((samples[-1] + 1, evidence.shape[1]))
        grid[samples] = evidence * min(1, trust * _LOOKS_PER_RUN / self._typical_run)
        return grid

    def _decoding(self, beliefs: Floats, evidence: Floats, *, causal: bool) -> Decoding:
        steps, rows = beliefs.argmax(1), np.arange(len(beliefs))
        reach = int(self._typical_run / 4)
        support = uniform_filter1d(np.exp(evidence), 2 * reach + 1, 0, mode="nearest", origin=reach if causal else 0)
        cues = np.stack([beliefs[rows, steps], support[rows, steps]], 1)
        return Decoding(steps, logit(cues.clip(_SURE, 1 - _SURE)))


def _without_bias(logits: Floats) -> Floats:
    evidence = log_softmax(logits, axis=1)
    bias = np.log(np.exp(evidence).mean(0) + _SURE)
    return np.asarray(log_softmax(evidence - _BIAS_REMOVED * bias, axis=1))
