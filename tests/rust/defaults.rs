//! Defaults that Rust code returns.

use std::sync::atomic::{AtomicU32, Ordering};

use indenture::Contract;
use indenture::prelude::*;

use crate::support::{compile_contract, format_verdict};

/// Defines a function that returns 1, 2, 3 and so on.
macro_rules! define_counter {
    ($name:ident) => {
        fn $name() -> u32 {
            static NEXT: AtomicU32 = AtomicU32::new(1);
            NEXT.fetch_add(1, Ordering::Relaxed)
        }
    };
}

#[test]
fn default_function_is_called_once_for_each_absent_field() {
    define_counter!(next_id);
    #[derive(Debug, Contract)]
    #[contract(name = "events", version = "1.0.0", key(id), serde)]
    struct Event {
        #[serde(default = "next_id")]
        id: u32,
    }
    let lines = ["{}", r#"{"id":90}"#, "{}"];
    assert_eq!(lines.map(|line| Event::from_json(line).unwrap().id), [1, 90, 2]);
    let streamed = Event::read("{}\n{}".as_bytes()).map(|event| event.unwrap().unwrap().id);
    assert_eq!(streamed.collect::<Vec<_>>(), [3, 4]);
    assert_eq!(serde_json::from_str::<Event>("{}").unwrap().id, 5);

    assert!(Event::contract().to_yaml().unwrap_err().to_string().contains("default function of `id`"));
    assert!(Event::contract().snapshot().contains("id: default = function\n"));
}

#[test]
fn default_function_is_called_at_every_depth() {
    define_counter!(next_id);
    fn next_optional_id() -> Option<u32> {
        Some(next_id())
    }
    #[derive(Contract)]
    #[contract(name = "orders", version = "1.0.0")]
    struct Order {
        items: Option<Vec<Item>>,
    }
    #[derive(Contract)]
    #[contract(serde)]
    struct Item {
        #[serde(default = "next_optional_id")]
        id: Option<u32>,
    }
    let items = Order::from_json(r#"{"items":[{},{"id":null},{}]}"#).unwrap().items.unwrap();
    assert_eq!(items.iter().map(|item| item.id).collect::<Vec<_>>(), [Some(1), None, Some(2)]);
    assert_eq!(serde_json::from_str::<Item>("{}").unwrap().id, Some(3));
}

#[test]
fn user_default_impl_is_called_for_each_record() {
    define_counter!(next_id);
    #[derive(Contract)]
    #[contract(name = "events", version = "1.0.0")]
    #[serde(default)]
    struct Event {
        id: u32,
        #[contract(required)]
        note: Option<String>,
    }
    impl Default for Event {
        fn default() -> Self {
            Self { id: next_id(), note: None }
        }
    }
    let first_id = Event::from_json(r#"{"note":null}"#).unwrap().id;
    assert_eq!(Event::from_json(r#"{"note":null}"#).unwrap().id, first_id + 1);
    assert_eq!(format_verdict(Event::from_json("{}")), "missing note");
    assert!(Event::contract().to_yaml().unwrap_err().to_string().contains("default function of `id`"));
}

#[test]
fn default_function_result_is_validated() {
    define_counter!(next_id);
    #[derive(Contract)]
    #[contract(name = "events", version = "1.0.0")]
    struct Event {
        #[serde(default = "next_id")]
        #[contract(max = 1)]
        id: u32,
    }
    assert_eq!(["{}", "{}"].map(|line| format_verdict(Event::from_json(line))), ["ok", "range id"]);
}

#[test]
fn constant_defaults_match_their_yaml() {
    fn get_seat_count() -> u8 {
        5
    }
    #[derive(Default, Contract)]
    enum Plan {
        #[default]
        Free,
    }
    #[derive(Contract)]
    #[contract(name = "accounts", version = "1.0.0")]
    struct Account {
        #[serde(default = "get_seat_count")]
        #[contract(default = 5)]
        seats: u8,
        #[serde(default)]
        plan: Plan,
    }
    let expected = compile_contract(
        "contract: accounts\nversion: 1.0.0\nfields:\n  seats: { type: uint8, default: 5 }\n  \
         plan: { type: enum, values: [Free], default: Free }",
    );
    assert_eq!(Account::contract().fingerprint(), expected.fingerprint());
    assert_eq!(
        compile_contract(&Account::contract().to_yaml().unwrap()).fingerprint(),
        expected.fingerprint()
    );
}

#[cfg(feature = "polars")]
#[test]
fn admission_and_frames_call_default_function_for_each_row() {
    use indenture::polars::df;

    define_counter!(next_id);
    #[derive(Contract)]
    #[contract(name = "events", version = "1.0.0", key(id))]
    struct Event {
        #[serde(default = "next_id")]
        id: u32,
        size: u8,
    }
    let collect_ids = |frame: &indenture::polars::prelude::DataFrame| {
        Event::from_frame(&frame.select(["id", "size"]).unwrap())
            .unwrap()
            .iter()
            .map(|event| event.id)
            .collect::<Vec<_>>()
    };
    let json = Event::admit().reader("in", "{\"size\":1}\n{\"size\":2}".as_bytes()).collect().unwrap();
    assert_eq!(collect_ids(json.main()), [1, 2]);
    let csv = Event::admit().reader("in.csv", "size\n1\n2\n".as_bytes()).collect().unwrap();
    assert_eq!(collect_ids(csv.main()), [3, 4]);
    assert_eq!(collect_ids(&Event::split(&df!("size" => [1_u8, 2]).unwrap()).unwrap().accepted), [5, 6]);

    let directory = tempfile::tempdir().unwrap();
    let output_directory = directory.path().join("out");
    Event::admit().reader("in", "{\"size\":1}\n{\"size\":2}".as_bytes()).publish(&output_directory).unwrap();
    indenture::open(&output_directory).unwrap().verify().unwrap();
}
