"""Discovers the modules of a package, so that a new suite, shape or peer needs no registration."""

import importlib
import pkgutil
from types import ModuleType
from typing import Any


def list_modules(package: ModuleType) -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(package.__path__))


def load_modules(package: ModuleType, selected: list[str] | None) -> dict[str, Any]:
    """Imports the `selected` modules, or all modules if `selected` is empty or None, keyed by name."""
    return {
        name: importlib.import_module(f"{package.__name__}.{name}")
        for name in selected or list_modules(package)
    }
