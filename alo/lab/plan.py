"""Which arms an experiment has, and the commands that repeat them."""

from dataclasses import dataclass

from alo.errors import UserError
from alo.presets import train_command
from alo.settings import Settings

ARM_NAMES = {
    "baseline": "Baseline",
    "alo": "ALO",
    "other-seed": "Baseline, another seed",
    "constant-gamma": "Constant γ",
    "shuffled-gamma": "Shuffled γ",
}
TWINS = ("baseline", "alo")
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
        if arm == "other-seed":
            return self.settings.but(seed=(self.settings.seed + 1) % 2**32)
        return self.settings.but(arm=arm)

    def commands(self) -> list[str]:
        return [train_command(self.settings_of(arm), f"runs/{arm}") for arm in self.arms]
