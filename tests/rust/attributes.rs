//! serde's attributes, and declaration errors that span several derived types.

use indenture::prelude::*;
use indenture::{Contract, Presence};
use serde::{Deserialize, Serialize};

use crate::support::{compile_contract, format_verdict};

#[derive(Debug, PartialEq, Contract, Serialize, Deserialize)]
#[contract(name = "accounts", version = "1.0.0", key(account_id))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Account {
    account_id: u32,
    #[serde(rename = "e-mail")]
    email: Option<String>,
    #[serde(default)]
    plan: Plan,
    #[serde(default = "schema")]
    seat_limit: u8,
    #[serde(default)]
    settings: Settings,
    #[serde(default, skip_serializing_if = "Presence::is_absent")]
    note: Presence<String>,
}

/// Named like a variable in the derive's own code.
fn schema() -> u8 {
    5
}

#[derive(Debug, Default, PartialEq, Contract, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Plan {
    #[default]
    FreeTrial,
    #[serde(rename = "pro+")]
    Pro,
    HTTPOnly,
}

#[derive(Debug, PartialEq, Contract, Serialize, Deserialize)]
#[serde(default)]
struct Settings {
    theme: String,
    volume: Option<u8>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { theme: "dark".to_owned(), volume: Some(3) }
    }
}

#[test]
fn serde_and_the_contract_agree_about_names_and_defaults() {
    for json in [
        r#"{"accountId":1}"#,
        r#"{"accountId":1,"e-mail":"a","plan":"pro+","seatLimit":9,"settings":{},"note":null}"#,
        r#"{"accountId":1,"plan":"H_T_T_P_ONLY","settings":{"volume":null},"note":"n"}"#,
    ] {
        let account = Account::from_json(json).unwrap();
        assert_eq!(account, serde_json::from_str(json).unwrap());
        assert_eq!(account.to_json().unwrap(), serde_json::to_string(&account).unwrap());
    }
    assert_eq!(
        format_verdict(Account::from_json(r#"{"account_id":1}"#)),
        "extra_key account_id, missing accountId"
    );
}

/// Declares a record inside a function, where the derive's own test of it doesn't run.
macro_rules! describe_declaration_error {
    ($(#[$attribute:meta])? { $($fields:tt)* }) => {{
        #[derive(Contract)]
        #[contract(name = "t", version = "1.0.0")]
        $(#[$attribute])?
        struct Declared { $($fields)* }
        Declared::try_contract().unwrap_err().to_string()
    }};
}

#[test]
fn declaration_errors_across_types_name_their_field() {
    #[derive(Contract)]
    struct Part {
        #[contract(table = "rows")]
        rows: Vec<u8>,
    }
    insta::assert_snapshot!(
        [
            describe_declaration_error!({ a: Part, b: Part }),
            describe_declaration_error!({ a: Settings, #[contract(extra)] extra: Option<indenture::Json> }),
            describe_declaration_error!({ #[serde(default = "schema")] #[contract(default = 4)] a: u8 }),
            describe_declaration_error!({ #[serde(default = "Presence::default")] a: Presence<u8> }),
            describe_declaration_error!({ #[contract(default = "GOLD")] a: Plan }),
        ]
        .join("\n\n")
    );
}

#[test]
fn serde_probe_detects_each_trait() {
    use indenture::__private::{SerdeProbe, SerdeProbeFallback};

    #[derive(Serialize)]
    struct SerializeOnly;
    #[derive(Deserialize)]
    struct DeserializeOnly;
    let detected = [
        (SerdeProbe::<SerializeOnly>::HAS_SERIALIZE, SerdeProbe::<SerializeOnly>::HAS_DESERIALIZE),
        (SerdeProbe::<DeserializeOnly>::HAS_SERIALIZE, SerdeProbe::<DeserializeOnly>::HAS_DESERIALIZE),
    ];
    assert_eq!(detected, [(true, false), (false, true)]);
}

#[test]
fn contract_accepts_what_serde_serializes() {
    type OptionalCount = Option<u8>;
    #[derive(Debug, PartialEq, Contract, Serialize)]
    #[contract(name = "users", version = "1.0.0")]
    struct User {
        #[contract(non_null)]
        #[serde(skip_serializing_if = "Option::is_none")]
        email: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        count: OptionalCount,
        #[contract(default = 5)]
        seats: u8,
    }
    let user = User { email: None, count: None, seats: 1 };
    assert_eq!(User::from_json(serde_json::to_string(&user).unwrap()).unwrap(), user);
}

#[test]
fn flatten_without_prefix_matches_the_yaml() {
    #[derive(Contract)]
    struct Data {
        id: i64,
    }
    #[derive(Contract)]
    #[contract(name = "events", version = "1.0.0")]
    struct Event {
        #[contract(flatten, prefix = false)]
        data: Data,
    }
    let get_fingerprint = |keys: &str| {
        let fields = format!("fields: {{ data: {{ type: struct, {keys}, fields: {{ id: int64 }} }} }}");
        compile_contract(&format!("contract: events\nversion: 1.0.0\n{fields}")).fingerprint()
    };
    assert_eq!(Event::contract().fingerprint(), get_fingerprint("flatten: true, prefix: false"));
    assert_ne!(Event::contract().fingerprint(), get_fingerprint("flatten: true"));
    assert_eq!(get_fingerprint("flatten: true, prefix: true"), get_fingerprint("flatten: true"));
}
