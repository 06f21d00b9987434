"""Which arms an experiment has, and the commands that repeat them."""

from dataclasses import dataclass

from alo.arms import TWINS
from alo.errors import UserError
from alo.naming import BACKBONES, METHODS, arm_names, name
from alo.presets import make_settings, train_command
from alo.settings import Settings
from alo.tasks import TASKS

OTHER_SEED = "other-seed"
_NAMED_IF_CHANGED = ("bias_sentence", "lag", "cap", "timing", "optimiser", "rate", "batch", "clip")


def live_arms() -> dict[str, str]:
    """Every arm with its label. One more baseline shows the noise of the seed."""
    arms = arm_names()
    return {arm: arms[arm] for arm in TWINS} | {OTHER_SEED: "Baseline, another seed"} | arms


ARM_NAMES = live_arms()
EXTRAS = tuple(arm for arm in ARM_NAMES if arm not in TWINS)


@dataclass(frozen=True)
class Plan:
    settings: Settings  # the baseline's
    extras: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if unknown := set(self.extras) - set(EXTRAS):
            raise UserError(f"There is no extra arm {min(unknown)!r}. Choose {', '.join(EXTRAS)}.")
        if not self.settings.steps or self.settings.arm != "baseline":
            raise UserError("An experiment needs the baseline's settings, with a number of steps.")

    @property
    def arms(self) -> list[str]:
        return [arm for arm in ARM_NAMES if arm in (*TWINS, *self.extras)]

    def settings_of(self, arm: str) -> Settings:
        if arm == OTHER_SEED:
            return self.settings.but(seed=(self.settings.seed + 1) % 2**32)
        return self.settings.but(arm=arm)

    def describe(self) -> str:
        """Such as `Pictures, bias 0.9, RUBi BUTD, 300 steps, seed 1, lag 5`."""
        s = self.settings
        usual = make_settings(task=s.task, data=s.data)
        task = TASKS[s.task]
        world = f"{task.world_name.title()}, bias {s.bias:g}"
        own = f"Your {task.subjects} ({s.train_split})"
        network = f" {name(BACKBONES, s.backbone)}" * task.has_backbone
        parts = [own if s.data else world, name(METHODS, s.method) + network]
        parts += [f"from {s.start_from}"] * bool(s.start_from)
        parts += [f"{s.steps:,} steps", f"seed {s.seed}"]
        parts += [
            f"{setting.replace('_', ' ')} {getattr(s, setting)}"
            for setting in _NAMED_IF_CHANGED
            if getattr(s, setting) != getattr(usual, setting)
        ]
        return ", ".join(parts)

    def commands(self) -> list[str]:
        return [train_command(self.settings_of(arm), f"repeat/{arm}") for arm in self.arms]
