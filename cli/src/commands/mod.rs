//! One file for each command.

macro_rules! commands {
    ($($module:ident::$command:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($command($module::$command),)*
        }

        impl Command {
            pub fn run(self) -> crate::failure::Result {
                match self {
                    $(Self::$command(command) => command.run(),)*
                }
            }
        }
    };
}

mod admit;
mod check;
mod completions;
mod diff;
mod drift;
mod generate;
mod import;
mod infer;
mod pack;
mod rejects;
mod report;
mod restore;
mod roundtrip;
mod sample;
mod schema;
mod unpack;
mod verify;

commands! {
    check::Check,
    generate::Generate,
    admit::Admit,
    verify::Verify,
    restore::Restore,
    rejects::Rejects,
    report::Report,
    infer::Infer,
    drift::Drift,
    pack::Pack,
    unpack::Unpack,
    roundtrip::Roundtrip,
    diff::Diff,
    sample::Sample,
    import::Import,
    schema::Schema,
    completions::Completions,
}
