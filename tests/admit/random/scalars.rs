//! The scalar types of random contracts, with values on both sides of their constraints.

use indenture::Code;

pub struct Scalar {
    /// The contract keys that determine the column type.
    pub type_keys: &'static str,
    /// The contract keys that restrict the values of that type. May be empty.
    pub constraint_keys: &'static str,
    /// JSON values, in the notation in which they are written back.
    pub valid_values: &'static [&'static str],
    /// JSON values of the column type that violate `constraint_keys`, with their violation codes.
    pub invalid_values: &'static [(&'static str, Code)],
}

const fn define_scalar(type_keys: &'static str, valid_values: &'static [&'static str]) -> Scalar {
    Scalar { type_keys, constraint_keys: "", valid_values, invalid_values: &[] }
}

pub const UNCONSTRAINED_SCALARS: &[Scalar] = &[
    define_scalar("type: bool", &["true", "false"]),
    define_scalar("type: int8", &["-128", "0", "127", "5"]),
    define_scalar("type: uint16", &["0", "65535", "300"]),
    define_scalar("type: int32", &["-2147483648", "2147483647", "1", "77777"]),
    define_scalar("type: uint32", &["0", "4294967295", "2147483648"]),
    define_scalar(
        "type: int64",
        &["-9223372036854775808", "9223372036854775807", "0", "9007199254740993", "12345678"],
    ),
    define_scalar("type: uint64", &["18446744073709551615", "9223372036854775808", "1"]),
    define_scalar("type: float32", &["0.5", "-0.0", "3.4028235e+38", "0.1"]),
    define_scalar(
        "type: float64",
        &["90.28571428571429", "-0.0", "0.0", "5e-324", "1.7976931348623157e+308", "-12.25"],
    ),
    define_scalar("type: decimal, precision: 6, scale: 2", &["9999.99", "-0.01", "0.00"]),
    define_scalar(
        "type: decimal, precision: 18, scale: 0",
        &["999999999999999999", "-999999999999999999", "7"],
    ),
    define_scalar(
        "type: decimal, precision: 38, scale: 4",
        &["9999999999999999999999999999999999.9999", "-1.5000", "0.0001"],
    ),
    define_scalar(
        "type: string",
        &[
            r#""""#,
            r#""a""#,
            r#""exactly 12 b""#,
            r#""重量 😀 and more than that""#,
            r#""q\"\\\n\u0000,;""#,
            r#""NA""#,
        ],
    ),
    define_scalar(
        "type: date",
        &[r#""2031-05-06""#, r#""0001-01-01""#, r#""9999-12-31""#, r#""1969-12-31""#],
    ),
    define_scalar("type: date, format: '%d/%m/%Y'", &[r#""29/02/2028""#, r#""01/12/1901""#]),
    define_scalar("type: time", &[r#""00:00:00""#, r#""23:59:59.999999999""#]),
    define_scalar("type: datetime", &[r#""2031-05-06T07:08:09Z""#, r#""1969-12-31T23:59:59.999999Z""#]),
    define_scalar(
        "type: datetime, unit: ns, zone: none",
        &[r#""2031-05-06T07:08:09.000000001""#, r#""1700-01-01T00:00:00""#],
    ),
    define_scalar("type: datetime, unit: ms, format: epoch_ms", &["1517966773840", "-1", "0"]),
    define_scalar("type: datetime, unit: ns, format: epoch_us", &["1517966773840001", "-0.001"]),
    define_scalar(
        "type: datetime, zone: Europe/Oslo, format: ['%d.%m.%Y %H:%M', iso8601]",
        &[r#""06.05.2031 07:08""#, r#""2031-10-26T01:30:00Z""#, r#""1969-12-31T23:59:59.999999Z""#],
    ),
    define_scalar("type: duration", &[r#""PT0S""#, r#""-P1DT2H3M4.000005S""#, r#""P106751991D""#]),
    define_scalar("type: binary", &[r#""""#, r#""AP8=""#, r#""1234""#, r#""bW9yZSB0aGFuIDEyIGJ5dGVz/w==""#]),
    define_scalar("type: json", &[r#"{"k":[1e2,null]}"#, "[]", r#""s""#, "12345678901234567890123"]),
];

pub const CONSTRAINED_SCALARS: &[Scalar] = &[
    Scalar {
        type_keys: "type: int8",
        constraint_keys: "min: -5, exclusive_max: 7",
        valid_values: &["-5", "0", "6"],
        invalid_values: &[("-6", Code::Range), ("7", Code::Range), ("-128", Code::Range)],
    },
    Scalar {
        type_keys: "type: uint64",
        constraint_keys: "exclusive_min: 0, max: 9223372036854775808",
        valid_values: &["1", "9223372036854775807", "9223372036854775808"],
        invalid_values: &[("0", Code::Range), ("9223372036854775809", Code::Range)],
    },
    Scalar {
        type_keys: "type: float32",
        constraint_keys: "min: 0, max: 0.1",
        valid_values: &["-0.0", "0.0", "0.1"],
        invalid_values: &[("-1e-45", Code::Range), ("0.10000001", Code::Range)],
    },
    Scalar {
        type_keys: "type: float64",
        constraint_keys: "exclusive_min: 0, exclusive_max: 1.5",
        valid_values: &["5e-324", "1.4999999999999998"],
        invalid_values: &[("0.0", Code::Range), ("-0.0", Code::Range), ("1.5", Code::Range)],
    },
    Scalar {
        type_keys: "type: decimal, precision: 6, scale: 2",
        constraint_keys: "min: -0.5, max: 10",
        valid_values: &["-0.50", "10.00"],
        invalid_values: &[("-0.51", Code::Range), ("10.01", Code::Range)],
    },
    Scalar {
        type_keys: "type: decimal, precision: 38, scale: 1",
        constraint_keys: "exclusive_max: 18446744073709551616",
        valid_values: &["-18446744073709551616.0", "18446744073709551615.9"],
        invalid_values: &[("18446744073709551616.0", Code::Range)],
    },
    Scalar {
        type_keys: "type: string",
        constraint_keys: "non_blank: true, min_length: 2, max_length: 4",
        valid_values: &[r#""ab""#, r#"" a""#, r#""😀😀😀😀""#],
        invalid_values: &[
            (r#""😀""#, Code::Length),
            (r#""abcde""#, Code::Length),
            (r#"" \u3000""#, Code::Blank),
            (r#""""#, Code::Blank),
        ],
    },
    Scalar {
        type_keys: "type: string",
        constraint_keys: "pattern: '^[a-zé]+-[0-9]{2}$'",
        valid_values: &[r#""a-00""#, r#""élongerthantwelvebytes-99""#],
        invalid_values: &[
            (r#""a-0""#, Code::Pattern),
            (r#""A-00""#, Code::Pattern),
            (r#""a-00\n""#, Code::Pattern),
        ],
    },
    Scalar {
        type_keys: "type: string",
        constraint_keys: "format: ipv4",
        valid_values: &[r#""0.0.0.0""#, r#""192.0.2.255""#],
        invalid_values: &[(r#""192.0.2.256""#, Code::Format), (r#""192.0.2""#, Code::Format)],
    },
    Scalar {
        type_keys: "type: binary",
        constraint_keys: "min_length: 1, max_length: 2",
        valid_values: &[r#""AA==""#, r#""//8=""#],
        invalid_values: &[(r#""""#, Code::Length), (r#""AAAA""#, Code::Length)],
    },
    Scalar {
        type_keys: "type: duration, unit: ms",
        constraint_keys: "exclusive_min: PT0S, max: PT24H",
        valid_values: &[r#""PT0.001S""#, r#""P1D""#],
        invalid_values: &[(r#""PT0S""#, Code::Range), (r#""P1DT0.001S""#, Code::Range)],
    },
    Scalar {
        type_keys: "type: enum",
        constraint_keys: "values: [NO, '007', b]",
        valid_values: &[r#""NO""#, r#""007""#, r#""b""#],
        invalid_values: &[(r#""no""#, Code::Enum), (r#""7""#, Code::Enum)],
    },
    Scalar {
        type_keys: "type: date, format: '%d/%m/%Y'",
        constraint_keys: "min: 1969-12-31, exclusive_max: 2028-03-01",
        valid_values: &[r#""31/12/1969""#, r#""29/02/2028""#],
        invalid_values: &[(r#""30/12/1969""#, Code::Range), (r#""01/03/2028""#, Code::Range)],
    },
    Scalar {
        type_keys: "type: time",
        constraint_keys: "exclusive_min: '00:00:00', max: '23:00:00'",
        valid_values: &[r#""00:00:00.000000001""#, r#""23:00:00""#],
        invalid_values: &[(r#""00:00:00""#, Code::Range), (r#""23:00:00.000000001""#, Code::Range)],
    },
    Scalar {
        type_keys: "type: datetime, unit: ms",
        constraint_keys: "min: '1970-01-01T00:00:00Z'",
        valid_values: &[r#""1970-01-01T00:00:00Z""#, r#""2031-05-06T07:08:09.001Z""#],
        invalid_values: &[
            (r#""1969-12-31T23:59:59.999Z""#, Code::Range),
            (r#""1970-01-01T00:59:59+01:00""#, Code::Range),
        ],
    },
];

/// An enum that has the valid and the invalid values of the enum above, at other indices.
pub const ENUM_SUPERSET: &str = "type: enum, values: [b, '7', '007', no, NO]";
