"""Errors that are the user's to fix, and the checks that raise them."""

from collections.abc import Collection

# What is too large to read. Each limit is checked before the memory is spent.
LIMITS = {
    "bytes": 500_000_000,  # a file, and its content once unpacked and decoded
    "cells": 50_000_000,
    "columns": 10_000,
    "characters in a cell": 1_000_000,
    "levels of nesting": 20,
    "different labels": 1_000,  # in one task
}


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class NoLabelsError(InputError):
    """A file holds no labels. Among other files it is skipped, as someone who did no work."""


class DataUnavailableError(InputError):
    """A data file is neither at hand nor downloadable."""


class StorageError(InputError, OSError):
    """A file or folder cannot be written."""


def check_choice(name: str, value: object, allowed: Collection[object]) -> None:
    """Stop with the allowed values unless `value` is one of them."""
    if value not in list(allowed):
        raise InputError(f"{name} must be one of {', '.join(map(str, allowed))}; got {value!r}.")


def check_count(name: str, value: object, *, least: int = 1, most: int | None = None) -> None:
    """Stop with the allowed range unless `value` is a whole number in it."""
    if type(value) is not int or value < least or (most is not None and value > most):
        span = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number {span}; got {value!r}.")


def check_limit(place: object, what: str, count: int, remedy: str = "Pass less of it.") -> None:
    """Stop if `count` is over the limit on `what`."""
    if count > LIMITS[what]:
        raise InputError(f"{place} has more than {LIMITS[what]:,} {what}, the limit. {remedy}")
