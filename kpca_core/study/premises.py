"""What the bounds of a study rest on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Premises:
    """What the bounds rest on, besides independent and identically distributed rows.

    `kernel_from_sample` says that the sample chose the kernel, `bounded` that R² is finite, and `centered`
    that the features were centred on the sample's mean. If the rows are `grouped`, only the groups are
    independent, and the held-out groups must be `apart` from the sample's.
    """

    kernel_from_sample: bool
    bounded: bool
    centered: bool
    grouped: bool = False
    apart: bool = True

    @property
    def theorems_apply(self) -> bool:
        """Whether Theorems 6 and 7 are stated for this case: uncentred, with a finite R²."""
        return self.bounded and not self.centered

    @property
    def theorems_valid(self) -> bool:
        """Whether they are guarantees. With groups, or a kernel from the sample, they are only indicative."""
        return self.theorems_apply and not (self.kernel_from_sample or self.grouped)
