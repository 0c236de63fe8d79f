//! Well-typed random formulas over a fixed set of fields, and values of those fields near their limits.

use fastrand::Rng;

/// The fields that the formulas read, as a YAML flow mapping.
pub const OPERAND_FIELDS: &str = "{ \
    int: int64, small: { type: int8, optional: true }, unsigned: { type: uint64, nullable: true }, \
    price: { type: decimal, precision: 18, scale: 2, optional: true }, \
    wide: { type: decimal, precision: 38, scale: 5, nullable: true }, \
    double: { type: float64, non_finite: true }, single: { type: float32, optional: true }, \
    flag: { type: bool, optional: true }, text: { type: string, normalize: [trim], optional: true }, \
    state: { type: enum, values: [open, closed, a], optional: true }, day: { type: date, optional: true }, \
    millis: { type: datetime, unit: ms }, nanos: { type: datetime, unit: ns, optional: true }, \
    never: { type: list, of: int32, optional: true }, raw: { type: json, optional: true }, \
    counts: { type: map, of: int8, optional: true }, \
    numbers: { type: list, of: { type: int64, nullable: true }, optional: true }, \
    inner: { type: struct, optional: true, fields: { count: { type: uint16, nullable: true }, flag: bool, \
        words: { type: list, of: string, nullable: true } } }, \
    rows: { type: list, of: { type: struct, nullable: true, fields: { big: uint64, flag: bool, text: string, \
        amount: { type: decimal, precision: 38, scale: 1 }, ratio: { type: float64, non_finite: true }, \
        day: date, tags: { type: list, of: int8 } } } } }";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bool,
    Exact,
    Float,
    String,
    Date,
    Datetime,
}

const KINDS: [Kind; 6] = [Kind::Bool, Kind::Exact, Kind::Float, Kind::String, Kind::Date, Kind::Datetime];

impl Kind {
    /// Expressions of this kind without an operator, and literals. Both are separated by `;`.
    fn list_leaves(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => (
                "flag;inner.flag;rows[1].flag;is_null(raw);is_null(inner);is_null(rows[0]);is_null(state);\
                 state == \"open\";\"a\" != state",
                "true;false",
            ),
            Self::Exact => (
                "int;small;unsigned;price;wide;inner.count;numbers[0];rows[2].big;rows[0].tags[1];never[0];\
                 len(text);len(state);len(counts);len(inner.words);len(rows[1].tags);sum(numbers);min(numbers);\
                 max(rows.big);sum(rows.big);sum(rows.amount);min(rows.amount);sum(never);max(never)",
                "0;1;-3;0.5;0.000000000001;9223372036854775807;100000000000000000000",
            ),
            Self::Float => {
                ("double;single;rows[0].ratio;sum(rows.ratio);min(rows.ratio);max(rows.ratio)", "0;0.1;1e300")
            }
            Self::String => {
                ("text;state;rows[0].text;inner.words[1];min(inner.words);max(rows.text)", "\"a\";\"open\"")
            }
            Self::Date => ("day;rows[1].day;min(rows.day)", "\"2020-01-02\""),
            Self::Datetime => ("millis;nanos", "\"2020-01-01T00:00:00Z\""),
        }
    }
}

pub struct FormulaGenerator {
    rng: Rng,
    /// The computed columns so far, which later formulas can read.
    computed: Vec<(String, Kind)>,
}

impl FormulaGenerator {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), computed: Vec::new() }
    }

    /// Returns the keys `computed` and `checks` of a struct. A few of the results do not compile.
    pub fn generate_formulas(&mut self) -> [String; 2] {
        self.computed.clear();
        let mut columns = Vec::new();
        for index in 0..3 {
            let kind = self.rng.choice(KINDS[..3].iter().chain(&KINDS).copied().collect::<Vec<_>>()).unwrap();
            columns.push(format!("computed{index}: '{}'", self.generate_expression(kind, 3)));
            self.computed.push((format!("computed{index}"), kind));
        }
        // A check that most records break would leave few computed values to compare.
        let check = format!("{} || int != 3", self.generate_expression(Kind::Bool, 3));
        [format!("computed: {{ {} }}", columns.join(", ")), format!("checks: {{ rule: '{check}' }}")]
    }

    fn generate_expression(&mut self, kind: Kind, depth: usize) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            let computed = self.computed.iter().filter(|(_, computed_kind)| *computed_kind == kind);
            let leaves = kind.list_leaves().0.split(';').chain(computed.map(|(name, _)| name.as_str()));
            return format!("({})", self.rng.choice(leaves.collect::<Vec<_>>()).unwrap());
        }
        let (operand_kind, operators) = match (kind, self.rng.u8(..8)) {
            (Kind::Bool, 0) => return format!("(!{})", self.generate_expression(kind, depth - 1)),
            (Kind::Bool, 1) => {
                let operand_kind = self.rng.choice(KINDS).unwrap();
                return format!("is_null({})", self.generate_expression(operand_kind, depth - 1));
            }
            (Kind::Bool, 2..4) => (kind, "&&;||;coalesce"),
            (Kind::Bool, _) => (self.rng.choice(KINDS).unwrap(), "==;!=;<;<=;>;>="),
            (Kind::Exact, _) => (kind, "+;-;*;coalesce"),
            (Kind::Float, _) => (kind, "+;-;*;/;coalesce"),
            (Kind::String | Kind::Date | Kind::Datetime, _) => (kind, "coalesce"),
        };
        let left = self.generate_expression(operand_kind, depth - 1);
        let right = match self.rng.u8(..4) {
            0 => self.choose_text(operand_kind.list_leaves().1),
            _ => self.generate_expression(operand_kind, depth - 1),
        };
        match self.choose_text(operators).as_str() {
            "coalesce" => format!("coalesce({left}, {right})"),
            operator => format!("({left} {operator} {right})"),
        }
    }

    /// Returns a JSON object that [`OPERAND_FIELDS`] accept.
    pub fn generate_operands(&mut self) -> String {
        let mut members = vec![
            format!("\"int\":{}", self.generate_integer()),
            format!(
                "\"unsigned\":{}",
                self.choose_value("0;2;7;null", "9223372036854775807;18446744073709551615")
            ),
            format!(
                "\"wide\":{}",
                self.choose_value("0;1.5;-0.00001;null", "1e14;-9e32;92233720368547.75807")
            ),
            format!("\"double\":{}", self.generate_float()),
            format!("\"millis\":\"{}-01-01T00:00:00Z\"", self.choose_value("2020;2021", "0001;9999")),
            format!("\"rows\":{}", self.generate_list(Self::generate_row)),
        ];
        let optional_members = [
            ("small", self.choose_value("0;1;-2;3", "127;-128")),
            ("price", self.choose_value("0;0.5;3;-19.99", "9999999999999999.99")),
            ("single", self.choose_value("0.1;-0.0;2", "3e38")),
            ("flag", self.choose_text("true;false")),
            ("text", self.generate_string()),
            ("state", self.choose_text("\"open\";\"closed\";\"a\"")),
            ("day", self.generate_date()),
            ("nanos", self.choose_text("\"2020-01-01T00:00:00Z\";\"2020-01-01T00:00:00.000000001Z\"")),
            ("raw", self.choose_text("[];0")),
            ("counts", self.choose_text("{};{\"a\":1,\"b\":2}")),
            ("numbers", self.generate_list(|this| this.generate_nullable(Self::generate_integer))),
            ("inner", self.generate_inner()),
        ];
        for (name, value) in optional_members {
            if self.rng.u8(..4) != 0 {
                members.push(format!("\"{name}\":{value}"));
            }
        }
        format!("{{{}}}", members.join(","))
    }

    pub fn generate_list(&mut self, generate_element: impl Fn(&mut Self) -> String) -> String {
        let elements: Vec<_> = (0..self.rng.usize(..4)).map(|_| generate_element(self)).collect();
        format!("[{}]", elements.join(","))
    }

    pub fn generate_nullable(&mut self, generate_value: impl Fn(&mut Self) -> String) -> String {
        if self.rng.u8(..8) == 0 { "null".to_owned() } else { generate_value(self) }
    }

    fn generate_inner(&mut self) -> String {
        let count = self.choose_text("0;3;65535;null");
        let words = self.generate_nullable(|this| this.generate_list(Self::generate_string));
        format!("{{\"count\":{count},\"flag\":{},\"words\":{words}}}", self.rng.bool())
    }

    fn generate_row(&mut self) -> String {
        self.generate_nullable(|this| {
            format!(
                "{{\"big\":{},\"flag\":{},\"text\":{},\"amount\":{},\"ratio\":{},\"day\":{},\"tags\":{}}}",
                this.choose_value("0;1;3", "9223372036854775807;9223372036854775808"),
                this.rng.bool(),
                this.generate_string(),
                this.choose_value("0;0.5;-3", "9e36;-9e36;9e17"),
                this.generate_float(),
                this.generate_date(),
                this.generate_list(|this| this.choose_text("0;3")),
            )
        })
    }

    fn generate_integer(&mut self) -> String {
        self.choose_value("0;1;-1;3", "9223372036854775807;-9223372036854775808;4294967296")
    }

    fn generate_float(&mut self) -> String {
        self.choose_value("0.1;2;-1.5;3", "0;-0.0;1e308;-1e308;\"NaN\";\"Infinity\"")
    }

    fn generate_string(&mut self) -> String {
        self.choose_text("\"\";\"a\";\" open \";\"é😀\";\"more than twelve bytes\"")
    }

    fn generate_date(&mut self) -> String {
        self.choose_text("\"2020-01-01\";\"2020-01-02\";\"1960-12-31\"")
    }

    fn choose_value(&mut self, ordinary_values: &str, extreme_values: &str) -> String {
        let values = if self.rng.u8(..10) == 0 { extreme_values } else { ordinary_values };
        self.choose_text(values)
    }

    /// One of the `alternatives`, which are separated by `;`.
    fn choose_text(&mut self, alternatives: &str) -> String {
        self.rng.choice(alternatives.split(';').collect::<Vec<_>>()).unwrap().to_owned()
    }
}
