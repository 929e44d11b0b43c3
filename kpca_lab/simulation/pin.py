"""The pin: a frozen set of the simulation's controls, written in a link as `b:3,variance:0.25,m:500`."""

from kpca_core.densities import DENSITIES, DENSITY_PARAMETERS
from kpca_core.kernels import KERNEL_PARAMETERS, KERNELS
from kpca_lab.controls import Compound
from kpca_lab.controls.links import read_link, write_link
from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.simulation.description import Simulation, settle


class Pin(Compound):
    """A control whose value is a `Simulation`, or None while nothing is pinned."""

    name = "pin"
    label = "Pin curves"
    help = "Keep the present curves as faint ghosts, then move the sliders to compare."
    expects = "a list of controls and their values, such as b:3,m:500"

    def parse(self, text: str) -> Simulation:
        """A control that is left out takes its default. An error never quotes `text`."""
        entries = [entry.partition(":") for entry in text.split(",")]
        query = {name.strip(): value for name, colon, value in entries if colon}
        if len(query) < len(entries) or not query.keys() <= {control.name for control in SIMULATION}:
            raise ValueError(f"it must be {self.expects}")
        values, refusals = read_link(SIMULATION, query)
        if refusals:
            raise ValueError(f"its {refusals[0].control.name} must be {refusals[0].control.expects}")
        settled, adjustments = settle(values)
        if settled.m != values["m"]:
            raise ValueError(f"its m must be at most {settled.m:,} for its kernel and density")
        if adjustments:
            raise ValueError("its kernel, density and dimension are not offered together")
        return settled

    def format(self, value: Simulation) -> str:
        return ",".join(f"{name}:{text}" for name, text in write_link(SIMULATION, value.values).items())


PIN = Pin()


def _phrases(settings: Simulation) -> list[str]:
    parameters = KERNEL_PARAMETERS | DENSITY_PARAMETERS
    return [
        f"kernel: {KERNELS[settings.kernel_name].label}",
        f"density: {DENSITIES[settings.density_name].label}",
        *(f"{parameters[name].symbol} = {settings[name]:.15g}" for name in settings.uses),
        f"m = {settings.m:,}",
        f"δ = {settings.delta:.15g}",
        f"components = {settings.components}",
        f"held-out points = {settings.held_out:,}",
        f"seed {settings.seed}",
        "centred" if settings.centered else "uncentred",
    ]


def pin_sentence(pinned: Simulation, present: Simulation) -> str:
    """What was pinned, in Markdown, with whatever differs from the present settings in bold."""
    now = _phrases(present)
    phrases = [phrase if phrase in now else f"**{phrase}**" for phrase in _phrases(pinned)]
    return f"Pinned, in faint lines: {', '.join(phrases)}."
