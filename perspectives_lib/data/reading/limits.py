"""What is too large to read. Each limit is checked before the memory is spent."""

from perspectives_lib.errors import InputError

LIMITS = {
    "bytes": 500_000_000,  # a file, and its content once unpacked
    "cells": 50_000_000,
    "columns": 10_000,
    "characters in a cell": 1_000_000,
    "levels of nesting": 20,
    "different labels": 1_000,  # in one task
}


def check_limit(place: object, what: str, count: int, remedy: str = "Pass less of it.") -> None:
    """Stop if `count` is over the limit on `what`."""
    if count > LIMITS[what]:
        raise InputError(f"{place} has more than {LIMITS[what]:,} {what}, the limit. {remedy}")
