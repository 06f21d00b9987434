"""What happened in an experiment, in plain words."""

from statistics import fmean

from alo.arms import TWINS
from alo.experiments.live.noise import seed_scores
from alo.experiments.live.outcome import Outcome
from alo.experiments.live.plan import arm_name

_CLIPPED_OFTEN = 0.2
_FEW_QUESTIONS = 30  # with fewer, one answer is worth over three points


def verdict(outcome: Outcome) -> str:
    """One sentence for a finished experiment; for any other, how and why it ended."""
    if outcome.ending == "stopped":
        return f"{_stopped_at(outcome)} {outcome.message}".strip()
    if outcome.ending != "finished":
        return outcome.message
    baseline, alo = (outcome.tracks[arm].scores for arm in TWINS)
    role = "ood" if "ood" in baseline else "id"
    scores = " and ".join(f"{baseline[r]:.1f} {r.upper()}" for r in ("id", "ood") if r in baseline)
    if outcome.plan.settings.data:
        metrics = (outcome.tracks["baseline"].manifest or {}).get("metrics", {})
        counts = {r: metrics[r]["count"] for r in ("id", "ood") if r in metrics}
        held = " and ".join(f"{count:,} {r.upper()}" for r, count in counts.items())
        if counts.get(role, _FEW_QUESTIONS) < _FEW_QUESTIONS:
            return (
                f"Both twins trained. The held-out questions ({held}) are too few to compare them "
                f"by: that takes {_FEW_QUESTIONS}. Add questions."
            )
        scores += f" (held-out questions: {held})" * bool(held)
    # Of the scores as they are shown, so that a reader's own subtraction agrees.
    change = round(round(alo[role], 1) - round(baseline[role], 1), 1)
    if not change:
        return f"The baseline scored {scores}, and ALO made no difference {role.upper()}."
    effect = f"{abs(change):.1f} points {'higher' if change > 0 else 'lower'} {role.upper()}"
    noise = _against_noise(outcome, role, abs(change))
    return f"The baseline scored {scores}, and ALO ended {effect}{noise}."


def _stopped_at(outcome: Outcome) -> str:
    total, tracks = outcome.plan.settings.steps, outcome.tracks
    if len(tracks) == len(TWINS) and not any(track.manifest for track in tracks.values()):
        return f"Stopped after {len(tracks['alo'].records):,} of {total:,} steps."
    states = (
        f"{arm_name(arm)}: "
        + (
            "finished"
            if track.manifest
            else f"{len(track.records):,} of {total:,} steps"
            if track.records
            else "not started"
        )
        for arm, track in tracks.items()
    )
    return f"Stopped. {'; '.join(states)}."


def clipping_note(outcome: Outcome) -> str:
    """Says so while clipping is cancelling γ."""
    settings, records = outcome.plan.settings, outcome.tracks["alo"].records[:]
    share = fmean([record.clipped for record in records] or [0])
    if share < _CLIPPED_OFTEN:
        return ""
    clipped = f"{share:.0%} of ALO’s steps were clipped to a norm of {settings.clip:g}"
    if settings.task == "image" and settings.method != "plain":
        return (
            f"Clipping cancels most of γ: {clipped}. On those, γ only shifts the mix of the main "
            "loss and the branch losses."
        )
    return f"Clipping cancels γ: {clipped}, so they are as long as they would be without γ."


def _against_noise(outcome: Outcome, role: str, change: float) -> str:
    if scores := seed_scores(outcome.plan.settings, role):
        spread = round(max(scores) - min(scores), 1)
        noise = f"{len(scores)} seeds of this baseline span {spread:.1f} points"
        return f", which {'exceeds' if change > spread else 'is within'} seed noise ({noise})"
    if "other-seed" in outcome.tracks:
        first, second = (outcome.tracks[arm].scores[role] for arm in ("baseline", "other-seed"))
        spread = round(abs(round(first, 1) - round(second, 1)), 1)
        if change > spread:
            return f", more than the {spread:.1f} that one other seed made (a rough guide to noise)"
        return f", which is within seed noise (another seed moved the baseline {spread:.1f} points)"
    return "; seed noise was not measured for these settings"


def exception_note(outcome: Outcome) -> str:
    """ALO's mean γ in batches with an exception to the shortcut, and in the others."""
    track = outcome.tracks["alo"]
    counted = list(zip(track.records[:], track.exceptions, strict=False))
    with_one, without = ([r.gamma for r, n in counted if bool(n) == held] for held in (True, False))
    if min(len(with_one), len(without)) < 10:
        return ""
    return (
        f"ALO’s mean γ is {fmean(with_one):.2f} in the {len(with_one):,} batches that held an "
        f"exception to the shortcut, and {fmean(without):.2f} in the other {len(without):,}."
    ) + " With late timing, γ falls on the step after." * (outcome.plan.settings.timing == "late")
