"""Random objects, built the ways that made and grown things are built.

They are the only shapes that the surface network, the stance network and the drift correction
learn from.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from pointspeak.generated.families import (
    buildings,
    creatures,
    devices,
    furniture,
    hardware,
    household,
    nature,
    vehicles,
)
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import Part
from pointspeak.generated.variation import detailed, laden, reshaped
from pointspeak.shape import Shape

type Family = Callable[[Maker], Part]

# Each family's weight follows the number of everyday things that it stands for.
MADE: dict[Family, float] = {
    furniture.seat: 4, furniture.upholstered: 2, furniture.table: 3, furniture.bed: 1.5,
    furniture.storage: 3.5, furniture.basin: 1.5, furniture.toilet: 0.6, furniture.panel: 1.5,
    furniture.steps: 1, furniture.fixture: 1.5,
    household.open_vessel: 3, household.necked_vessel: 2.5, household.ornament: 1,
    household.lamp: 2.5, household.container: 3, household.cloth: 2, household.apparel: 2,
    devices.appliance: 3, devices.screen: 2, devices.gadget: 2, devices.stringed: 0.7,
    devices.instrument: 1.2,
    hardware.gun: 1, hardware.machine: 1.2,
    vehicles.car: 2, vehicles.heavy_vehicle: 1.7, vehicles.work_vehicle: 1, vehicles.cycle: 1.2,
    vehicles.cart: 1.2, vehicles.boat: 1.7, vehicles.aeroplane: 1.5, vehicles.flyer: 1.3,
    buildings.building: 2.5, buildings.structure: 2, buildings.post: 2, buildings.street_fixture: 2,
}  # fmt: skip
GROWN: dict[Family, float] = {
    nature.tree: 2.2, nature.plant: 2.2, nature.growth: 1.5,
    creatures.person: 3.2, creatures.body_part: 1, creatures.quadruped: 3.5, creatures.bird: 1.2,
    creatures.fish: 0.9, creatures.crawler: 1,
}  # fmt: skip
# These have no true up.
LOOSE: dict[Family, float] = {
    hardware.hand_tool: 4, hardware.machine_part: 4, nature.lump: 2,
    hardware.cluster: 12, hardware.pattern: 4.5,
}  # fmt: skip
UPRIGHT = MADE | GROWN
FAMILIES = UPRIGHT | LOOSE
_BELONGINGS: tuple[Family, ...] = (
    household.open_vessel, household.necked_vessel, household.container, devices.screen,
    devices.gadget, nature.plant,
)  # fmt: skip


def random_object(rng: Generator) -> Shape:
    """A mesh with Y up and its front toward +Z, if it has an up and a front."""
    return built(_drawn(FAMILIES, rng), rng)


def random_upright_object(rng: Generator) -> Shape:
    """As `random_object`, but never a loose part or an abstract assembly: Y is its true up."""
    return built(_drawn(UPRIGHT, rng), rng)


def built(family: Family, rng: Generator) -> Shape:
    """One member of a family, named after it."""
    m = Maker(rng)
    part = family(m)
    if family in {furniture.table, furniture.storage} and m.chance(0.15):
        part = laden(m, part, [m.pick(*_BELONGINGS)(m) for _ in range(m.count(1, 2))])
    part = reshaped(m, part)
    if family not in GROWN and m.chance(0.2):
        part = detailed(m, part)
    if family in LOOSE:
        part = part.turned(*m.pick((0, 0), (0, 90), (0, -90), (2, 90)))
    return part.shape(family.__name__)


def _drawn(weights: dict[Family, float], rng: Generator) -> Family:
    totals = np.cumsum(list(weights.values()))
    return list(weights)[np.searchsorted(totals, rng.uniform(0, totals[-1]))]
