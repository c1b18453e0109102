"""scikit-learn's conventions, without scikit-learn."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import Self


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before it was fitted."""


def _defaults(estimator: object) -> dict[str, Any]:
    """Each keyword's default. `inspect.signature` would take longer than a small fit."""
    init = type(estimator).__init__
    code, trailing = init.__code__, init.__defaults__ or ()
    defaults = dict.fromkeys(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount])
    defaults.update(
        zip(code.co_varnames[code.co_argcount - len(trailing) :], trailing, strict=False)
    )
    return defaults | (init.__kwdefaults__ or {})


class Estimator:
    """A constructor only stores its keywords. They are checked when they are used."""

    threads: int | None
    memory: str | int | None

    @property
    def _resources(self) -> tuple[int | None, str | int | None]:
        return self.threads, self.memory

    def _options(self) -> dict[str, Any]:
        """The keywords that decide the result."""
        keywords = self.get_params(deep=False)
        del keywords["threads"], keywords["memory"]
        return keywords

    def _not_fitted(self) -> NotFittedError:
        return NotFittedError(f"this {type(self).__name__} is not fitted; call fit first")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle knows only the keywords of the release that made it."""
        vars(self).update(_defaults(self) | state)

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep each of a constructor's `locals()` under its own name."""
        vars(self).update((name, value) for name, value in arguments.items() if name != "self")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The keywords. With `deep`, the tokenizer's too, as in `tokenizer__lowercase`."""
        params = {name: getattr(self, name) for name in _defaults(self)}
        for name, value in list(params.items()):
            if deep and isinstance(value, Estimator):
                params.update((f"{name}__{key}", it) for key, it in value.get_params().items())
        return params

    def set_params(self, **params: Any) -> "Self":
        """Change keywords. A fitted estimator uses them from its next fit on."""
        known = _defaults(self)
        for key in sorted(params, key=lambda key: "__" in key):
            name, _, inner = key.partition("__")
            if name not in known or inner and name != "tokenizer":
                raise ValueError(
                    f"{type(self).__name__} has no option {key!r}; it has {', '.join(known)}"
                )
            setattr(
                self, name, self._changed_tokenizer(inner, params[key]) if inner else params[key]
            )
        return self

    def _changed_tokenizer(self, key: str, value: Any) -> "Estimator":
        """A copy, because estimators may share a tokenizer."""
        from ._tokenizer import Tokenizer

        old = vars(self)["tokenizer"] or Tokenizer()
        return Tokenizer(**old.get_params(deep=False)).set_params(**{key: value})

    def __repr__(self) -> str:
        defaults = _defaults(self)
        shown = {name: repr(value) for name, value in self.get_params(deep=False).items()}
        changed = [
            f"{name}={text if len(text) <= 200 else text[:60] + '...'}"
            for name, text in shown.items()
            if text != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(two_d_array=False, string=True),
        )
