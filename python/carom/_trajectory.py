"""A run as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import not_found
from ._results import Array, Energy, Event, Measures, Momentum


@dataclass(frozen=True, eq=False)
class Impacts:
    """The impacts of a run in order of time. Each field is that of an `Impact`, with a row for each."""

    time: Array
    a: NDArray[np.object_]
    b: NDArray[np.object_]
    point: Array
    normal: Array
    approach_speed: Array
    impulse: Array
    angular_impulse: Array
    energy_loss: Array
    joint: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.time)


@dataclass(frozen=True, eq=False)
class Track:
    """One body of a `Trajectory`, with a row for each frame."""

    position: Array
    orientation: Array
    velocity: Array
    angular_velocity: Array


@dataclass(frozen=True, eq=False)
class JointTrack:
    """One joint of a `Trajectory`, with a row for each frame."""

    position: Array
    speed: Array
    force: Array
    torque: Array


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory:
    """What `World.record` gives: arrays by frame, then by body. `trajectory[name]` is the `Track` of one body.

    A body or a joint has NaN in the frames before it was added and after it was removed.
    """

    times: Array
    names: list[str]
    positions: Array
    """(frames, bodies, 3)"""
    orientations: Array
    """(frames, bodies, 4), as quaternions w, x, y, z."""
    velocities: Array
    angular_velocities: Array
    images: Array | None
    """(frames, bodies, 3): the crossings of a periodic box, if there is one."""
    joints: dict[str, JointTrack]
    measures: Measures[Array] | None
    energy: Energy[Array]
    momentum: Momentum
    impacts: Impacts
    """Those of every step, also between frames."""
    events: list[Event]

    def __getitem__(self, name: str) -> Track:
        if name not in self.names:
            raise not_found("body", name, self.names)
        arrays = self.positions, self.orientations, self.velocities, self.angular_velocities
        return Track(*(array[:, self.names.index(name)] for array in arrays))

    def __repr__(self) -> str:
        counts = f"frames: {len(self.times)}, bodies: {len(self.names)}, impacts: {len(self.impacts)}"
        return f"<carom.Trajectory from {self.times[0]:g} to {self.times[-1]:g} s, {counts}>"


def to_impacts(names: list[str | None], parties: NDArray[np.uint32], numbers: Array) -> Impacts:
    a, b, joint = np.array(names, dtype=object)[parties.T]
    time, point, normal, speed, impulse, moment, loss = np.split(numbers, [1, 4, 7, 8, 11, 14], axis=1)
    return Impacts(time[:, 0], a, b, point, normal, speed[:, 0], impulse, moment, loss[:, 0], joint)


def to_measures(numbers: Array) -> Measures[Any]:
    """From one row, or one for each frame."""
    bodies, heat, spin, packing, contacts, rate, pressure = numbers.T[:7]
    stress = numbers[..., 7:].reshape(*numbers.shape[:-1], 3, 3)
    return Measures(bodies, heat, spin, packing, contacts, rate, pressure, stress)


def to_trajectory(
    totals: Array,
    bodies: tuple[list[str], Array],
    images: Array | None,
    joints: tuple[list[str], Array],
    measures: Array | None,
    impacts: Impacts,
    events: list[Event],
) -> Trajectory:
    (names, states), (joint_names, joint_states) = bodies, joints
    times, ledger, linear, angular = np.split(totals, [1, 11, 14], axis=1)
    positions, orientations, velocities, spins = np.split(states, [3, 7, 10], axis=2)
    tracks = (JointTrack(it[:, 0], it[:, 1], it[:, 2:5], it[:, 5:]) for it in joint_states.swapaxes(0, 1))
    return Trajectory(
        times=times[:, 0],
        names=names,
        positions=positions,
        orientations=orientations,
        velocities=velocities,
        angular_velocities=spins,
        images=images,
        joints=dict(zip(joint_names, tracks, strict=True)),
        measures=None if measures is None else to_measures(measures),
        energy=Energy(*ledger.T),
        momentum=Momentum(linear, angular),
        impacts=impacts,
        events=events,
    )
