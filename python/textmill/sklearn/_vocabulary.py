"""`vocabulary_`, which people edit in place while the engine holds a copy of it."""

from collections.abc import Callable
from typing import Any


def _counting(method: Callable[..., Any]) -> Any:
    def edit(self: "WatchedDict", /, *args: Any, **kwargs: Any) -> Any:
        self.edits += 1
        return method(self, *args, **kwargs)

    return edit


class WatchedDict(dict[Any, int]):
    """A dict that counts its edits. It is copied and pickled as a plain one."""

    edits = 0
    is_learned = False
    """It started as a list of the engine's own vocabulary."""

    __setitem__ = _counting(dict.__setitem__)
    __delitem__ = _counting(dict.__delitem__)
    __ior__ = _counting(dict.__ior__)
    clear = _counting(dict.clear)
    pop = _counting(dict.pop)
    popitem = _counting(dict.popitem)
    setdefault = _counting(dict.setdefault)
    update = _counting(dict.update)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())


def version(vocabulary: Any) -> Any:
    """Compares equal for as long as `vocabulary` is unchanged. Any other dict is copied."""
    if isinstance(vocabulary, WatchedDict):
        return vocabulary, vocabulary.edits
    return vocabulary and dict(vocabulary)


def checked_terms(vocabulary: dict[Any, int]) -> dict[str, int]:
    if not all(isinstance(term, str) for term in vocabulary):
        raise TypeError("the engine's terms are strings")
    return vocabulary
