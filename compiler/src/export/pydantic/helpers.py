def _require(test: Callable[[Any], object], message: str) -> pydantic.AfterValidator:
    def validate(value: Any) -> Any:
        if not test(value):
            raise ValueError(message)
        return value

    return pydantic.AfterValidator(validate)


def _forbid_null() -> pydantic.AfterValidator:
    return _require(lambda value: value is not None, "must not be null")


def _require_pattern(pattern: str) -> pydantic.AfterValidator:
    adapter: pydantic.TypeAdapter[str] = pydantic.TypeAdapter(Annotated[str, pydantic.Field(pattern=pattern)])
    return pydantic.AfterValidator(adapter.validate_python)


def _require_ipv6() -> pydantic.AfterValidator:
    return _require(lambda text: ipaddress.IPv6Address(text).scope_id is None, "must not have a scope")


def _require_multiple(divisor: str) -> pydantic.AfterValidator:
    step = fractions.Fraction(divisor)
    return _require(
        lambda value: fractions.Fraction(str(value)) % step == 0, f"must be a multiple of {divisor}"
    )


def _to_hashable(value: Any) -> object:
    if isinstance(value, list):
        return tuple(map(_to_hashable, value))
    if isinstance(value, dict | pydantic.BaseModel):
        return frozenset((key, _to_hashable(item)) for key, item in dict(value).items())
    return isinstance(value, bool), value


def _require_unique() -> pydantic.AfterValidator:
    return _require(
        lambda items: len(set(map(_to_hashable, items))) == len(items), "has the same element twice"
    )


def _require_constant(constants_json: str) -> pydantic.AfterValidator:
    constants = set(map(_to_hashable, json.loads(constants_json)))
    return _require(lambda value: _to_hashable(value) in constants, f"must be one of {constants_json}")


def _convert_to_null() -> pydantic.AfterValidator:
    return pydantic.AfterValidator(lambda _: None)


def _require_matches(min_count: int, max_count: int, *annotations: Any) -> pydantic.AfterValidator:
    adapters = [pydantic.TypeAdapter(annotation) for annotation in annotations]

    def count_matches(value: Any) -> int:
        count = 0
        for adapter in adapters:
            with contextlib.suppress(pydantic.ValidationError):
                adapter.validate_json(json.dumps(value), strict=True)
                count += 1
        return count

    message = f"must match from {min_count} to {max_count} of its alternatives"
    return _require(lambda value: min_count <= count_matches(value) <= max_count, message)


def _parse_string(pattern: str, parse: Callable[[str], object]) -> pydantic.BeforeValidator:
    compiled = re.compile(pattern, re.ASCII)
    return pydantic.BeforeValidator(
        lambda value: parse(value) if isinstance(value, str) and compiled.fullmatch(value) else value
    )


def _parse_iso(pattern: str, kind: Any) -> pydantic.BeforeValidator:
    return _parse_string(pattern, lambda text: kind.fromisoformat(text.upper()))


def _coerce_string() -> pydantic.BeforeValidator:
    return _parse_string(r"true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?", json.loads)


def _convert_number(convert: Callable[[Any], object]) -> pydantic.BeforeValidator:
    return pydantic.BeforeValidator(lambda value: convert(value) if type(value) in (int, float) else value)


def _coerce_integral_float() -> pydantic.BeforeValidator:
    return _convert_number(lambda number: int(number) if number % 1 == 0 else number)


def _convert_to_decimal() -> pydantic.BeforeValidator:
    return _convert_number(lambda number: decimal.Decimal(str(number)))


def _normalize_string(transform: Callable[[str], str]) -> pydantic.BeforeValidator:
    return pydantic.BeforeValidator(lambda value: transform(value) if isinstance(value, str) else value)


def _decode_base64() -> pydantic.BeforeValidator:
    last_block = r"[A-Za-z\d+/][AQgw]==|[A-Za-z\d+/]{2}[AEIMQUYcgkosw048]="
    return _parse_string(rf"([A-Za-z\d+/]{{4}})*({last_block})?", base64.b64decode)


def _parse_default(annotation: Any, default_json: str) -> Callable[[], Any]:
    adapter = pydantic.TypeAdapter(annotation)
    return lambda: adapter.validate_json(default_json)
