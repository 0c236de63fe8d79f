//! Data contracts: typed validators, Polars schemas, and admission of nested JSON into Parquet tables
//! with nothing changed or lost on the way.
//!
//! A contract is a YAML file ([`contract!`], or [`load`] at run time) or a struct
//! ([`derive@Contract`]). Either way it gives the same verdicts.
//!
//! ```
//! use indenture::prelude::*;
//!
//! #[derive(Debug, indenture::Contract)]
//! #[contract(name = "readings", version = "1.0.0", key(sensor))]
//! struct Reading {
//!     #[contract(non_blank)]
//!     sensor: String,
//!     #[contract(min = 0, max = 100)]
//!     humidity: Option<u8>,
//! }
//!
//! let reading = Reading::from_json(r#"{"sensor": "s1", "humidity": 40}"#)?;
//! assert_eq!(reading.humidity, Some(40));
//!
//! let violations = Reading::from_json(r#"{"sensor": " ", "humidity": 140}"#).unwrap_err();
//! assert_eq!(violations.to_string(), "blank at sensor: must not be blank; range at humidity: must be at most 100");
//! # Ok::<(), indenture::Violations>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read, check and write typed records | [`Record`] |
//! | Get schemas, frames and published directories | `Frames`, `Contract::admit` |
//! | Reshape long and wide tables | [`derive@Pivot`], `Reshapes`, `Contract::reshape` |
//!
//! Files and Arrow tables need the `io` feature. Polars frames need `polars`, which includes `io`
//! and is on by default.

#[cfg(feature = "io")]
#[doc(hidden)]
pub mod bindings;
#[doc(hidden)]
pub mod tooling;

use std::path::Path;

pub use indenture_compiler::Error as ContractError;
/// Generates records that a contract accepts.
///
/// ```
/// let orders = indenture::load("contracts/orders.yaml")?;
/// let record = indenture::Sampler::new(&orders, 7).record()?;
/// assert!(orders.check_json(record.to_string()).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use indenture_compiler::Sampler;
/// Classifies a change of contract.
///
/// ```
/// use indenture::prelude::*;
///
/// #[derive(indenture::Contract)]
/// #[contract(name = "orders", version = "1.1.0")]
/// struct Order {
///     order_id: String,
/// }
///
/// let change = indenture::diff(&indenture::load("contracts/orders.yaml")?, Order::contract());
/// assert_eq!(change.bump, indenture::diff::Bump::Major);
/// assert!(!change.is_approved());
/// # Ok::<(), indenture::ContractError>(())
/// ```
pub use indenture_compiler::diff::{self, diff};
/// Makes a struct or an enum part of a contract. Its attributes have the names of the YAML keys.
///
/// ```
/// use indenture::prelude::*;
///
/// #[derive(Debug, indenture::Contract)]
/// #[contract(name = "stays", version = "1.0.0", check = ends_later)]
/// struct Stay {
///     #[contract(min = 1)]
///     from: u16,
///     to: u16,
///     #[contract(default, of(non_blank))]
///     guests: Vec<String>,
/// }
///
/// fn ends_later(stay: &Stay) -> Result<(), &'static str> {
///     if stay.from < stay.to { Ok(()) } else { Err("must end after it starts") }
/// }
///
/// let violations = Stay::from_json(r#"{"from": 9, "to": 2}"#).unwrap_err();
/// assert_eq!(violations.first().path, "ends_later");
/// ```
pub use indenture_derive::Contract;
/// Makes a struct a row of a pivot's wide table.
///
/// ```
/// #[derive(indenture::Pivot)]
/// #[contract(name = "weather", version = "1.0.0", each(min = 0))]
/// struct Weather {
///     #[contract(index)]
///     station: String,
///     rain: Option<f64>,
///     wind: Option<f64>,
/// }
///
/// use indenture::prelude::*;
/// assert_eq!(Weather::KEYS, ["station", "metric"]);
/// assert_eq!(WeatherMetric::Rain.as_str(), "rain");
/// ```
pub use indenture_derive::Pivot;
/// Defines `pub mod NAME` from a YAML contract.
///
/// ```
/// use indenture::prelude::*;
///
/// indenture::contract!("contracts/orders.yaml");
///
/// let line = r#"{"order_id": "A1", "customer": {"name": "Ada"}, "items": null}"#;
/// assert_eq!(orders::Order::from_json(line)?.customer.name, "Ada");
/// # Ok::<(), indenture::Violations>(())
/// ```
pub use indenture_derive::contract;
/// Admits files as tables, with every rejection accounted for.
///
/// ```
/// let orders = indenture::load("contracts/orders.yaml")?;
/// let batch = orders.admit().file("contracts/orders.ndjson").collect()?;
/// println!("{} accepted, {} rejected", batch.main().height(), batch.rejected().len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "io")]
pub use indenture_runtime::Admission;
/// Turns records into frames and back.
///
/// ```
/// # use indenture::prelude::*;
/// # indenture::contract!("contracts/orders.yaml");
/// use orders::Order;
///
/// let order = Order::from_json(r#"{"order_id": "A1", "customer": {"name": "Ada"}, "items": []}"#)?;
/// let frame = Order::to_frame(&[order.clone()])?;
/// assert_eq!(Order::from_frame(&frame)?, [order]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "polars")]
pub use indenture_runtime::Frames;
/// Turns a long table into wide ones and back.
///
/// ```
/// # use indenture::{polars::df, prelude::*};
/// # indenture::contract!("contracts/measurements.yaml");
/// use measurements::Measurements;
///
/// let long = df!("sample" => ["well"], "run" => [1_i64], "metric" => ["ph"], "value" => [6.9])?;
/// let packed = Measurements::pack(&long)?;
/// assert_eq!(Measurements::unpack(&packed)?, long);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "polars")]
pub use indenture_runtime::Reshapes;
/// Reads, checks and writes typed records.
///
/// ```
/// # use indenture::prelude::*;
/// # indenture::contract!("contracts/orders.yaml");
/// for verdict in orders::Order::read(std::fs::File::open("contracts/orders.ndjson")?) {
///     match verdict? {
///         Ok(order) => println!("{}", order.to_json()?),
///         Err(rejection) => eprintln!("{rejection}"),
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use indenture_runtime::typed::Record;
pub use indenture_runtime::typed::{
    Binary, Decimal, DeclarationError, Json, Pivot, Presence, Records, Variants,
};
#[cfg(feature = "io")]
pub use indenture_runtime::{
    AdmittedTables, ArrowTable, Compression, CsvOptions, CsvSymbol, DecimalMark, EmptyRows, Error, Format,
    MaxRejects, Output, Progress, PublishedDataset, ReadOptions, Refusal, RefusalCode, Result, TableSource,
    Tables, TextEncoding, VerificationError, arrow_array, arrow_schema, pivot,
};
#[cfg(feature = "polars")]
pub use indenture_runtime::{Batch, Split, polars};
pub use indenture_runtime::{Code, Contract, IndexMap, Rejection, Violation, Violations, chrono};

/// The manifest and the result of publishing.
#[cfg(feature = "io")]
pub mod publish {
    pub use indenture_runtime::storage::{
        Counts, FileEntry, Manifest, Published, RejectionCount, SourceEntry,
    };
}

/// The traits that give derived and generated types their methods.
pub mod prelude {
    #[cfg(feature = "io")]
    pub use indenture_runtime::Tables;
    pub use indenture_runtime::typed::{Pivot, Record, Variants};
    #[cfg(feature = "polars")]
    pub use indenture_runtime::{Frames, Reshapes};
}

/// Compiles a contract file at run time.
///
/// ```
/// let orders = indenture::load("contracts/orders.yaml")?;
/// assert_eq!(orders.check_json("{}").unwrap_err().first().path, "order_id");
/// # Ok::<(), indenture::ContractError>(())
/// ```
pub fn load(path: impl AsRef<Path>) -> std::result::Result<Contract, ContractError> {
    indenture_compiler::compile_file(path).map(|compiled| compiled.contract)
}

/// Opens a published directory, to verify it or restore its records.
#[cfg(feature = "io")]
pub fn open(directory: impl AsRef<Path>) -> Result<PublishedDataset> {
    let snapshot = indenture_runtime::storage::Snapshot::open(directory.as_ref())?;
    let contract =
        indenture_compiler::compile_stored_document(&snapshot.manifest.contract).map_err(|error| {
            let convert_diagnostic = |diagnostic: &indenture_compiler::Diagnostic| VerificationError {
                code: "manifest",
                message: format!("its contract is invalid: {}", diagnostic.message),
            };
            Error::Verification(error.diagnostics().iter().map(convert_diagnostic).collect())
        })?;
    Ok(PublishedDataset::new(snapshot, contract))
}

/// Includes the modules that `indenture_compiler::build` wrote from a build script.
#[macro_export]
macro_rules! include_contracts {
    () => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/all-contracts.rs"));
    };
}

/// The items that derived code refers to.
#[doc(hidden)]
pub mod __private {
    pub use indenture_compiler::derive::{assemble_pivot, assemble_record, assemble_value};
    pub use indenture_runtime::model::{ValueSchema, ValueVisitor};
    pub use indenture_runtime::typed::*;
    pub use indenture_runtime::validate::{DecodeResult, ValueDecoder};
    pub use indenture_runtime::{Contract, serde};

    pub type Once<T> = std::sync::OnceLock<Result<T, DeclarationError>>;
}
