"""What a world reports. Units are SI, and vectors are in the world frame."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
_Value = TypeVar("_Value", float, Array)


@dataclass(frozen=True)
class Energy(Generic[_Value]):
    """The ledger, in joules: `final = initial - impact_loss - friction_loss + work_in + numerical`.

    In a `Trajectory`, each entry is an array over the frames.
    """

    initial: _Value
    """Kinetic plus potential, before the first step."""
    final: _Value
    """Kinetic plus potential, now."""
    kinetic: _Value
    potential: _Value
    impact_loss: _Value
    friction_loss: _Value
    work_in: _Value
    """What kinematic bodies, applied loads and changes to the world put in."""
    numerical: _Value
    """The remainder, which is the engine's own error."""
    excess_loss: _Value
    """The part of that error which contacts took beyond the impact law."""
    elastic: _Value
    """The part of `potential` that springs hold."""


@dataclass(frozen=True, eq=False)
class Measures(Generic[_Value]):
    """The bulk measures of a sample of dynamic bodies, with NaN for what does not apply.

    In a `Trajectory`, each is an array over the frames, and the last three are means since the frame before.
    """

    bodies: _Value
    """How many are in the sample."""
    temperature: _Value
    """In joules: the mean of m |v - V|² / 3, where V is the velocity of the sample's centre of mass."""
    rotational_temperature: _Value
    """Two thirds of the mean energy of rotation."""
    packing_fraction: _Value
    """It needs a region, or three periodic axes."""
    contacts_per_body: _Value
    """Other bodies, walls too, that press on one in lasting contact."""
    impact_rate: _Value
    """Impacts a second in the whole world, since time 0."""
    pressure: _Value
    stress: Array
    """3×3, with three periodic axes."""


@dataclass(frozen=True, eq=False)
class Momentum:
    """Of the dynamic bodies. In a `Trajectory`, each has a row for each frame."""

    linear: Array
    angular: Array
    """About the origin."""


@dataclass(frozen=True, eq=False)
class Impact:
    """One impact between two bodies, of which `a` was added first, or of a joint on its limit."""

    time: float
    a: str | None
    """`None` is the world, at the end of a joint."""
    b: str
    point: Array
    normal: Array
    """From `a` to `b`."""
    approach_speed: float
    impulse: Array
    """On `b`, friction included."""
    angular_impulse: Array
    """Its moment about `point`: that of a hinge's stop, or of friction against twisting and rolling."""
    energy_loss: float
    joint: str | None
    """The joint that reached a limit or snapped taut. For a hinge, `normal` is the axis and the speed is in rad/s."""


@dataclass(frozen=True)
class Event:
    """A `joint` broke, or a `body` first or last touched a `sensor`."""

    time: float
    kind: Literal["break", "enter", "leave"]
    joint: str | None
    sensor: str | None
    body: str | None


@dataclass(frozen=True, eq=False)
class ContactForce:
    """What acts on `b` at one point of a lasting contact."""

    a: str
    b: str
    point: Array
    normal: Array
    """From `a` to `b`."""
    force: Array
    torque: Array
    """Of rolling and spinning friction, and the point's share of a face's grip against twisting."""


@dataclass(frozen=True, eq=False)
class Reaction:
    """All that has acted on a static or kinematic body since time 0. A difference over time is a true mean load."""

    impulse: Array
    angular_impulse: Array
    """About the origin."""


@dataclass(frozen=True, eq=False)
class Touch:
    """Two bodies that touch or overlap, at their deepest point."""

    a: str
    b: str
    point_a: Array
    point_b: Array
    normal: Array
    """From `a` to `b`."""
    depth: float


@dataclass(frozen=True, eq=False)
class RayHit:
    """Where a ray first meets a surface."""

    body: str
    distance: float
    point: Array
    normal: Array


@dataclass(frozen=True, eq=False)
class RayHits:
    """A row for each ray. One that misses has `None` for its body, an infinite distance, and NaN for the rest."""

    bodies: list[str | None]
    distances: Array
    points: Array
    normals: Array


@dataclass(frozen=True, eq=False)
class ShapeHit:
    """Where a probe that moves along a line first touches a body."""

    body: str
    distance: float
    position: Array
    """Of the probe, when it touches."""
    point: Array
    normal: Array


@dataclass(frozen=True, eq=False)
class Closest:
    """The closest points of a probe and a body."""

    body: str
    gap: float
    """Negative if they overlap."""
    point_on_probe: Array
    point_on_body: Array
    normal: Array
    """From the probe to the body."""
