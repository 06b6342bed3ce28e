"""Says which install to run when a job needs a library that the plain install leaves out."""

from importlib.util import find_spec

from clinecast.core.errors import InputError

_LIBRARIES = {
    "torch": ("torch",),
    "cluster": ("distributed",),
    "onnx": ("torch", "onnx", "onnxscript"),
}


def require_extra(extra: str, job: str) -> None:
    """Refuse `job`, such as "Training", unless the libraries of `extra` are installed."""
    if missing := [name for name in _LIBRARIES[extra] if find_spec(name) is None]:
        raise InputError(
            f"{job} needs {' and '.join(missing)}, which the plain install leaves out. "
            f'In clinecast\'s folder, run: pip install ".[{extra}]"'
        )
