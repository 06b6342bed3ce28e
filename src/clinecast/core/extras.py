"""Says which install to run when a job needs a library that the plain install leaves out."""

from importlib.util import find_spec

from clinecast.core.errors import InputError

_MODULES = {
    "torch": ("torch",),
    "cluster": ("distributed",),
    "onnx": ("torch", "onnx", "onnxscript"),
}
_PACKAGE_NAMES = {"sklearn": "scikit-learn"}


def require_extra(extra: str, job: str, module: str | None = None) -> None:
    """Refuse `job`, such as "Training", unless the main libraries of `extra` are installed.

    A job that needs another of the extra's libraries instead names its `module`.
    """
    needed = (module,) if module else _MODULES[extra]
    if missing := [_PACKAGE_NAMES.get(name, name) for name in needed if find_spec(name) is None]:
        raise InputError(
            f"{job} needs {' and '.join(missing)}, which the plain install leaves out. "
            f'In clinecast\'s folder, run: pip install ".[{extra}]"'
        )
