"""The exceptions. A file that cannot be read or written raises `OSError`."""


class Error(Exception):
    """Raywright did not do what was asked, and did nothing else in its place."""


class SceneError(Error, ValueError):
    """An edit was refused, or the scene cannot be committed."""


class SettingError(Error, ValueError):
    """A setting is out of range, or does not go with the others."""


class FileError(Error, ValueError):
    """A file is broken, or needs something that is not supported."""


class DeviceError(Error, RuntimeError):
    """The device is missing, full or lost."""
